//! IR to register bytecode, and the interpreter that is the reference for every other way to run it.

#[cfg(jit)]
pub(crate) mod bounds;
pub(crate) mod code;
mod compile;
#[cfg(jit)]
pub(crate) mod dataflow;
mod execute;
mod flow;
#[cfg(jit)]
pub(crate) mod form;
mod keys;
#[cfg(jit)]
pub(crate) mod lanes;
mod site;

use std::sync::Arc;

use crate::base::{Budget, DefId, Diagnostic, ErrorKind, InstanceId, Result, limits};
use crate::lang::builtin::Ask;
use crate::lang::ir::Emit;
use crate::lang::value::{Position, Value, print};
use crate::solve::{Batch, Key, Piece, Store};
pub(crate) use code::Code;
use code::{Action, Place};
pub(crate) use compile::{Mode, compile};

/// Calls that are nested this deep when a limit is reached are its likely cause.
const SUSPECT_DEPTH: usize = 10_000;

/// What running code needs from the engine.
pub(crate) trait Host {
    fn budget(&self) -> &Budget;

    fn store_and_budget(&mut self) -> (&mut Store, &Budget);

    /// The heat at which code is offered to [`Host::accelerate`]. A run adds 1, and a long loop far more.
    fn hot(&self) -> u32;

    /// Runs the frame to its next exit by some faster means, if there is one from where it stands.
    fn accelerate(&mut self, frame: &mut Frame) -> Option<Result<Exit>>;

    /// Starts a call of a function, a named sum or a constant.
    fn enter(&mut self, function: DefId, args: &[&Value]) -> Result<Entered>;

    /// Ends a call that [`Host::enter`] started.
    fn leave(&mut self, call: Call, result: &Value) -> Result<()>;

    fn ask(&mut self, ask: Ask, position: &Position) -> Result<Value>;

    /// As [`Host::ask`], about a position that has not been built: a `game` whose arguments are these scalars.
    fn ask_ints(&mut self, ask: Ask, game: DefId, args: &[i64]) -> Result<i64>;

    /// Writes the answers that are at hand for a `line` of arguments, from its start by its step, and counts them.
    #[cfg(jit)]
    fn known_along(&self, _: Ask, _: DefId, _line: (&[i64], &[i64]), _answers: &mut [i64]) -> usize {
        0
    }

    /// Tells the solver about a position that the rules of `family` have built.
    fn emit(&mut self, emit: Emit, family: InstanceId, position: &Position) -> Result<()>;

    /// The key of a state of `family`, unless a `nat` of it is negative.
    fn key(&mut self, family: InstanceId, ints: &[i64], values: &[&Value]) -> Result<Option<Key>>;

    /// Takes a batch from the rules of `family`, and says whether more are wanted. More may come all the same.
    fn take(&mut self, family: InstanceId, pieces: &[Piece]) -> bool;
}

pub(crate) enum Entered {
    Known(Value),
    Running(Call),
}

pub(crate) struct Call {
    pub function: DefId,
    /// The packed arguments, if the result is to be kept.
    pub memo_key: Option<Box<[u8]>>,
    pub frame: Box<Frame>,
}

/// One run of a piece of code. It can be used again, since no instruction writes to a constant's register.
pub(crate) struct Frame {
    pub code: Arc<Code>,
    /// Their lengths never change, which the interpreter relies on.
    pub ints: Box<[i64]>,
    pub values: Box<[Value]>,
    pub pc: usize,
    /// The table that emitted states belong to.
    pub family: InstanceId,
    /// There if the code uses one.
    pub batch: Option<Box<Batch>>,
}

/// Why the interpreter came back.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Done,
    /// At the top of a loop, in code that has just become hot.
    Hot,
    /// With the value in this register, by `Return` or by `Yield`.
    Value(code::Reg),
    /// To make the call at this site.
    Call(u32),
}

/// Points a limit that is reached deep in a recursion at the call that goes round.
#[cold]
fn tell_depth(error: Diagnostic, calls: &[Call]) -> Diagnostic {
    match calls {
        [.., caller, _] if error.kind() == ErrorKind::Limit && calls.len() >= SUSPECT_DEPTH => error
            .at(&caller.frame.code.spans[caller.frame.pc - 1])
            .help("check that this recursion reaches its base case; if it does, ask for smaller arguments first"),
        _ => error,
    }
}

impl Frame {
    pub fn new(code: &Arc<Code>) -> Box<Frame> {
        Box::new(Frame {
            code: code.clone(),
            ints: code.ints.clone().into(),
            values: code.values.clone().into(),
            pc: 0,
            family: InstanceId::new(0),
            batch: code.uses_batch.then(Batch::new),
        })
    }

    /// Goes back to the start, and gives the registers, of which the parameters are the first.
    #[inline]
    pub fn restart(&mut self) -> (&mut [i64], &mut [Value]) {
        self.pc = 0;
        (&mut self.ints, &mut self.values)
    }

    /// Goes back to the start with these arguments for the last parameters.
    pub fn bind<'a>(&mut self, args: impl DoubleEndedIterator<Item = &'a Value>) {
        self.pc = 0;
        for (arg, place) in args.rev().zip(self.code.params.iter().rev()) {
            place.write(arg, &mut self.ints, &mut self.values);
        }
    }

    /// Runs to the next value that the code yields or returns, or to its end.
    #[inline(always)]
    pub fn resume<H: Host>(&mut self, host: &mut H) -> Result<Option<Value>> {
        match self.execute(host)? {
            Exit::Done => Ok(None),
            exit => {
                let mut calls = Vec::new();
                self.follow(exit, &mut calls, host).map_err(|error| tell_depth(error, &calls))
            }
        }
    }

    /// Calls wait on a stack of their own, so that a user's recursion never uses the machine's.
    fn follow<H: Host>(&mut self, mut exit: Exit, calls: &mut Vec<Call>, host: &mut H) -> Result<Option<Value>> {
        loop {
            let depth = calls.len();
            let frame = calls.last_mut().map_or(&mut *self, |call| &mut call.frame);
            match exit {
                Exit::Done => return Ok(None),
                Exit::Hot => {}
                Exit::Call(site) => match frame.call(site, depth, host).map_err(|error| frame.locate(error))? {
                    Entered::Known(result) => frame.receive(result),
                    Entered::Running(call) => calls.push(call),
                },
                Exit::Value(register) => {
                    let result = frame.values[register as usize].clone();
                    let Some(call) = calls.pop() else { return Ok(Some(result)) };
                    host.leave(call, &result)?;
                    calls.last_mut().map_or(&mut *self, |call| &mut call.frame).receive(result);
                }
            }
            exit = calls.last_mut().map_or(&mut *self, |call| &mut call.frame).execute(host)?;
        }
    }

    fn call<H: Host>(&self, site: u32, depth: usize, host: &mut H) -> Result<Entered> {
        let site = &self.code.sites[site as usize];
        let Action::Call(function) = site.action else { unreachable!("only a call leaves the interpreter for a site") };
        if depth >= limits::CALL_DEPTH {
            return Err(Diagnostic::limit(format!(
                "limit reached: calls are nested more than {} deep",
                limits::CALL_DEPTH
            )));
        }
        host.budget().tick(8)?;
        host.enter(function, &site.gather(&self.values))
    }

    /// Takes the result of the call that the last instruction made.
    fn receive(&mut self, result: Value) {
        if let code::Instr::Call { site } = self.code.instrs[self.pc - 1] {
            self.values[self.code.sites[site as usize].result as usize] = result;
        }
    }

    /// Points `error` at the last instruction that was begun.
    #[cold]
    pub fn locate(&self, error: Diagnostic) -> Diagnostic {
        if error.is_stop() && error.cause() != crate::base::Cause::ValueTooLarge {
            error
        } else {
            error.at(&self.code.spans[self.pc - 1])
        }
    }

    /// `k = 3, c = (0, 1)`: the names that steps have bound around the last instruction.
    pub fn bindings(&self) -> String {
        let around = self.code.bindings.iter().filter(|binding| binding.reach.contains(&self.pc.saturating_sub(1)));
        let text = |b: &code::Binding| {
            format!("{} = {}", b.var.name, print::brief(&b.place.read(&self.ints, &self.values), &b.var.ty, 60))
        };
        around.map(text).collect::<Vec<_>>().join(", ")
    }
}

impl Place {
    fn read(&self, ints: &[i64], values: &[Value]) -> Value {
        match self {
            Place::Int(register) => Value::Int(ints[*register as usize]),
            Place::Value(register) => values[*register as usize].clone(),
            Place::Tuple(fields) => Value::tuple(fields.iter().map(|field| field.read(ints, values)).collect()),
        }
    }

    fn write(&self, value: &Value, ints: &mut [i64], values: &mut [Value]) {
        match self {
            Place::Int(register) => ints[*register as usize] = value.int(),
            Place::Value(register) => values[*register as usize] = value.clone(),
            Place::Tuple(fields) => {
                fields.iter().zip(value.items()).for_each(|(place, field)| place.write(&field, ints, values))
            }
        }
    }
}
