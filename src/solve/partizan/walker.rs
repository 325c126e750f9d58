//! One thread's walk: the components that are open, each with the terms of its options.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use super::tables::FormTable;
use super::terms::{Term, TermSink};
use crate::base::Result;
use crate::graph::{Component, Successors, Worth};
use crate::solve::shared_slots::BusyMarks;
use crate::theory::Nimber;
use crate::theory::partizan::{Calculator, FormId, FormStore, Memo, Side, Triple};

/// A component with more terms keeps only so many open ones, and is expanded again once those are valued. So memory
/// grows with positions, and not with moves.
const MOST_KEPT_TERMS: usize = 512;
/// A walk on a cycle goes ever deeper. So the path is searched for a repeat at this depth, and at twice that, and so
/// on.
const FIRST_CYCLE_CHECK: usize = 64;
const TICKS_PER_TERM: usize = 2;

/// Why a walk has paused.
pub(crate) enum Pause {
    /// Its root has a value.
    Done,
    /// It has come to a component of an instance that it does not follow by itself.
    Needs(Component),
    /// Each of these components has an option with the next among its parts, and the last one with the first.
    Cycle(Vec<Component>),
    TableIsFull,
}

/// What the terms of an open component are.
#[derive(Clone, Copy)]
enum Terms {
    /// There are none yet, or only those that are worth valuing before it is expanded again.
    Some,
    Options,
    /// The parts of one sum, which the component is so many times.
    Multiple(i64),
}

struct Open {
    component: Component,
    terms: Terms,
    /// Where its terms start in the walker's list, and the next to look at.
    start: usize,
    next: usize,
    /// Whether it has put off a term, as another thread was busy with that.
    has_put_off: bool,
    is_second_pass: bool,
}

/// What a walk works with, besides the rules and the table.
pub(crate) struct Means<'a> {
    pub store: &'a FormStore,
    pub memo: &'a mut Memo,
    /// `None` if there is one thread.
    pub busy: Option<&'a BusyMarks>,
}

pub(crate) struct Walker {
    root: Component,
    path: Vec<Open>,
    terms: Vec<Term>,
    next_cycle_check: usize,
    /// Room for the values of Left's options and of Right's.
    options: [Vec<FormId>; 2],
}

impl Walker {
    pub fn new(root: Component) -> Walker {
        Walker { root, path: vec![], terms: vec![], next_cycle_check: FIRST_CYCLE_CHECK, options: [vec![], vec![]] }
    }

    /// The open components, from the root on.
    pub fn path(&self) -> impl DoubleEndedIterator<Item = Component> + '_ {
        self.path.iter().map(|open| open.component)
    }

    /// Opens a component that was [needed](Pause::Needs), to value it by its options.
    #[inline]
    pub fn open(&mut self, component: Component) {
        let start = self.terms.len();
        let terms = Terms::Some;
        self.path.push(Open { component, terms, start, next: start, has_put_off: false, is_second_pass: false });
    }

    /// Opens a component that is `count` times the sum of some `parts` and a Nim `heap`.
    pub fn open_multiple(&mut self, component: Component, count: i64, parts: &[Component], heap: Nimber) {
        self.open(component);
        self.terms.extend(parts.iter().copied().map(Term::Open).chain([Term::Heap(heap), Term::End(Some(Side::Left))]));
        if let Some(open) = self.path.last_mut() {
            open.terms = Terms::Multiple(count);
        }
    }

    /// Walks on until it must pause. After an error it may go on as well, since a limit may have been that of a turn.
    pub fn walk(
        &mut self,
        rules: &mut impl Successors,
        table: &mut impl FormTable,
        means: &mut Means,
    ) -> Result<Pause> {
        loop {
            if self.path.len() >= self.next_cycle_check {
                rules.budget().reserve(self.path.len() * 4 * size_of::<Open>())?;
                if let Some(cycle) = self.cycle() {
                    return Ok(Pause::Cycle(cycle));
                }
                self.next_cycle_check *= 2;
            }
            let Some(open) = self.path.last() else {
                return Ok(if table.get(self.root).is_some() { Pause::Done } else { Pause::Needs(self.root) });
            };
            let Open { component, terms, .. } = *open;
            if table.get(component).is_some() {
                self.close(means);
            } else if let Some(part) = self.next_open_term(table, means.busy) {
                if !table.is_followed(part.instance) {
                    return Ok(Pause::Needs(part));
                }
                self.open(part);
            } else if let Terms::Some = terms {
                if let Some((mark, busy)) = means.busy.map(|marks| marks.mark_of(component.key)) {
                    mark.store(busy, Relaxed);
                }
                self.expand(rules, table)?;
            } else if table.is_full() {
                return Ok(Pause::TableIsFull);
            } else {
                let form = self.form(&mut Calculator::new(means.store, means.memo, rules.budget()))?;
                table.enter(component, form, rules.budget())?;
                if let Some(journal) = table.journal(component.instance) {
                    journal.note_after(component.key, rules.budget(), |page| means.store.write(form, page));
                }
                rules.budget().count_positions(1);
                self.close(means);
            }
        }
    }

    #[inline(always)]
    fn close(&mut self, means: &Means) {
        let Some(open) = self.path.pop() else { return };
        self.terms.truncate(open.start);
        if let Some((mark, _)) = means.busy.map(|marks| marks.mark_of(open.component.key)) {
            mark.store(0, Relaxed);
        }
    }

    /// Looks up the terms of the last open component, as far as the first that this thread is to value.
    #[inline(always)]
    fn next_open_term(&mut self, table: &impl FormTable, busy: Option<&BusyMarks>) -> Option<Component> {
        let open = self.path.last_mut()?;
        loop {
            match self.terms.get(open.next) {
                Some(&Term::Open(part)) => match table.get(part) {
                    Some(form) => self.terms[open.next] = Term::Valued(form),
                    None if open.is_second_pass => return Some(part),
                    None => match busy.map(|marks| marks.mark_of(part.key)) {
                        Some((mark, busy)) if mark.load(Relaxed) == busy => open.has_put_off = true,
                        _ => return Some(part),
                    },
                },
                Some(_) => {}
                None if open.has_put_off && !open.is_second_pass => {
                    open.is_second_pass = true;
                    open.next = open.start;
                    continue;
                }
                None => return None,
            }
            open.next += 1;
        }
    }

    /// Lists the terms of the options of the last open component.
    #[inline(always)]
    fn expand(&mut self, rules: &mut impl Successors, table: &impl FormTable) -> Result<()> {
        let Some(open) = self.path.last_mut() else { return Ok(()) };
        let Open { component, start, .. } = *open;
        self.terms.truncate(start);
        *open = Open { next: start, has_put_off: false, is_second_pass: false, ..*open };
        let mut sink = TermSink { terms: &mut self.terms, table, instance: component.instance, owner: None };
        let listed = rules.options(component, Worth::Trusted, &mut sink);
        let count = self.terms.len() - start;
        if let Err(error) = listed.and_then(|()| rules.budget().tick(TICKS_PER_TERM * count)) {
            self.terms.truncate(start);
            return Err(error);
        }
        let is_open = |term: &Term| matches!(*term, Term::Open(part) if table.get(part).is_none());
        if count > MOST_KEPT_TERMS && self.terms[start..].iter().any(is_open) {
            let kept: Vec<Term> = self.terms.drain(start..).filter(is_open).take(MOST_KEPT_TERMS).collect();
            self.terms.extend(kept);
        } else {
            open.terms = Terms::Options;
        }
        Ok(())
    }

    /// The value of the last open component, all of whose terms have theirs.
    #[inline(always)]
    fn form(&mut self, calculator: &mut Calculator) -> Result<FormId> {
        let Some(open) = self.path.last() else { return Ok(FormId::ZERO) };
        let [lefts, rights] = &mut self.options;
        lefts.clear();
        rights.clear();
        let mut sum = FormId::ZERO;
        for &term in &self.terms[open.start..] {
            match term {
                Term::Valued(form) => sum = calculator.add(sum, form)?,
                Term::Heap(size) => {
                    let heap = calculator.triple(&Triple::infinitesimal(0, size))?;
                    sum = calculator.add(sum, heap)?;
                }
                Term::End(owner) => {
                    if owner != Some(Side::Right) {
                        lefts.push(sum);
                    }
                    if owner != Some(Side::Left) {
                        rights.push(sum);
                    }
                    sum = FormId::ZERO;
                }
                Term::Open(_) => unreachable!("every term has been looked up"),
            }
        }
        match open.terms {
            Terms::Multiple(count) => calculator.times(lefts[0], count),
            Terms::Options | Terms::Some => calculator.form([lefts, rights]),
        }
    }

    /// The components of the path between the first two places that hold the same one.
    #[cold]
    fn cycle(&self) -> Option<Vec<Component>> {
        let mut places = HashMap::new();
        let (start, end) =
            self.path().enumerate().find_map(|(place, own)| Some((places.insert(own, place)?, place)))?;
        Some(self.path().take(end).skip(start).collect())
    }
}
