//! The instructions that are too rare or too large to stand in the interpreter's loop.

use smallvec::SmallVec;

use super::Host;
use super::code::{Action, Site};
use super::keys::Outlet;
use crate::base::{Diagnostic, InstanceId, Result, limits};
use crate::lang::builtin::Op;
use crate::lang::ir::Emit;
use crate::lang::runtime;
use crate::lang::value::{Part, Type, Value};
use crate::solve::{Batch, Node};
use crate::theory::Nimber;

impl Site {
    #[inline]
    pub(super) fn run<H: Host>(
        &self,
        ints: &mut [i64],
        values: &mut [Value],
        batch: &mut Option<Box<Batch>>,
        family: InstanceId,
        host: &mut H,
    ) -> Result<()> {
        let scalars = || self.ints.iter().map(|&register| ints[register as usize]).collect::<SmallVec<[i64; 8]>>();
        let result = match &self.action {
            Action::AskInts(ask, game) => {
                ints[self.result as usize] = host.ask_ints(*ask, *game, &scalars())?;
                return Ok(());
            }
            Action::Natural(declared) => {
                ints[self.result as usize] =
                    values[self.values[0] as usize].is_natural(declared, host.budget())?.into();
                return Ok(());
            }
            Action::Emit(emit) => return tell(*emit, &scalars(), &self.gather(values), family, host),
            Action::Key(emit) => return Outlet::new(batch, family, host).tell(*emit, &scalars(), &self.gather(values)),
            Action::Op(Op::Ask(ask)) => host.ask(*ask, values[self.values[0] as usize].position())?,
            Action::Op(op) => runtime::apply(op, &self.gather(values), host.budget())?,
            Action::Part(game) => {
                let args = self.gather(values);
                // A new part looks through its arguments for the positions inside them.
                if game.params.iter().any(|param| param.ty.holds(&Type::Position)) {
                    host.budget().tick(args.iter().map(|arg| arg.len().min(limits::VALUE_ITEMS)).sum())?;
                }
                Value::Position(Part::new(game, args.into_iter().cloned())?.into())
            }
            Action::Call(_) => unreachable!("a call has an instruction of its own"),
        };
        values[self.result as usize] = result;
        Ok(())
    }
}

#[cold]
pub(super) fn slip() -> Diagnostic {
    Diagnostic::runtime("a move or a hint reaches an illegal position")
}

/// What every emitting instruction does when its short cut does not apply.
#[inline(never)]
pub(super) fn tell<H: Host>(
    emit: Emit,
    ints: &[i64],
    values: &[&Value],
    family: InstanceId,
    host: &mut H,
) -> Result<()> {
    let (store, budget) = host.store_and_budget();
    let mut add = |ints: &[i64], values: &[&Value]| -> Result<bool> {
        let is_legal = store.table(family).layout.is_legal(ints);
        if is_legal {
            let node = store.node(family, ints, values, budget)?;
            store.add_part(node);
        }
        Ok(is_legal)
    };
    let ends = match emit {
        Emit::Move => add(ints, values)?,
        Emit::Part => add(ints, values).map(|_| false)?,
        Emit::Split => {
            let (ints, values) = (ints.split_at(ints.len() / 2), values.split_at(values.len() / 2));
            (add(ints.0, values.0)? && add(ints.1, values.1)?).then_some(true).ok_or_else(slip)?
        }
        Emit::End => true,
        Emit::Star => {
            store.survey.add_value(ints[0] as Nimber);
            false
        }
        Emit::IllegalMove => return Err(slip()),
        Emit::Trust => return host.emit(emit, family, &crate::lang::value::Position::default()),
        Emit::Target | Emit::Hinted(_) => return host.emit(emit, family, values[0].position()),
    };
    if ends {
        store.survey.end_option();
    }
    Ok(())
}

/// [`Emit::Move`] on a state of scalars whose cell in the grid holds no plain value.
#[inline(never)]
pub(super) fn move_ints<H: Host, const N: usize>(ints: [i64; N], family: InstanceId, host: &mut H) -> Result<()> {
    let store = host.store_and_budget().0;
    let Some(key) = store.table(family).layout.key_of_ints(&ints) else {
        return tell(Emit::Move, &ints, &[], family, host);
    };
    store.add_part(Node { key, family });
    store.survey.end_option();
    Ok(())
}
