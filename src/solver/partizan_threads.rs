//! The search for one partizan value of a closed instance, on several threads.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::partizan_state::PartizanState;
use crate::base::Result;
use crate::base::platform::Job;
use crate::graph::Component;
use crate::rules::{ClosedRules, Evaluator, Generator, Instance};
use crate::solve::BusyMarks;
use crate::solve::partizan::{FormShare, Means, Pause, Walker};
use crate::theory::partizan::Memo;

/// Values `root` on so many `threads`, unless one meets a cycle or an error in the rules. Those are left for the search
/// on one thread to meet again, so that what is reported does not depend on the threads.
pub(super) fn search(
    state: &mut PartizanState,
    root: Component,
    (instance, generator): (&Instance, &Generator),
    evaluator: &mut Evaluator,
    threads: usize,
) -> Result<()> {
    let start = || {
        let mut walker = Walker::new(root);
        walker.open(root);
        walker
    };
    let mut own = start();
    let mut helpers: Vec<(Walker, Memo)> = (1..threads).map(|_| (start(), Memo::default())).collect();
    let busy = BusyMarks::new();
    let PartizanState { store, memo, tables, .. } = state;
    let table = tables.of(root.instance);
    table.threads = table.threads.max(threads);
    loop {
        table.restore_if_due(store, &evaluator.budget)?;
        table.slots.make_room(&evaluator.budget)?;
        let is_over: Arc<AtomicBool> = Arc::default();
        let walk = |walker: &mut Walker, memo: &mut Memo, evaluator: &mut Evaluator| {
            let mut share = FormShare::new(table, threads);
            let mut rules = ClosedRules::new(evaluator, instance, generator);
            (walker.walk(&mut rules, &mut share, &mut Means { store, memo, busy: Some(&busy) }), share.added)
        };
        let mut added_by_helpers = vec![0; helpers.len()];
        let mut jobs: Vec<Job> = Vec::new();
        for ((walker, memo), added) in helpers.iter_mut().zip(&mut added_by_helpers) {
            let mut sibling = evaluator.sibling(evaluator.budget.for_helper(&is_over), evaluator.tuning);
            jobs.push(Box::new(move || *added = walk(walker, memo, &mut sibling).1));
        }
        let mut walked = (Ok(Pause::TableIsFull), 0);
        let platform = evaluator.budget.platform().threads.clone();
        let mut own_work = || {
            walked = walk(&mut own, memo, evaluator);
            is_over.store(true, Relaxed);
        };
        platform.run_beside(&mut own_work, jobs);
        table.slots.count(walked.1 + added_by_helpers.iter().sum::<usize>());
        match walked.0 {
            Ok(Pause::TableIsFull) => {}
            Err(error) if error.is_stop() => return Err(error),
            Ok(Pause::Done | Pause::Needs(_) | Pause::Cycle(_)) | Err(_) => return Ok(()),
        }
    }
}
