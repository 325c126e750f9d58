//! Games of one heap whose moves reach wide windows of smaller heaps, such as "take up to the square root".

use std::collections::BTreeSet;

use crate::base::{Metered, Result, SequenceJournal};
use crate::graph::Component;
use crate::lang::ir::shape::{self, Obstacle, ShapeReading, WindowReading, WindowRecord};
use crate::rules::{Evaluator, NumberRoutine, Rules};
use crate::solve::Tables;
use crate::solve::sliding::{MOST_HEAPS, NextOptions, SlidingSweep};
use crate::solver::audit::{audit_at, sample_heaps};
use crate::solver::method::{Method, Offer, ValueMethod};
use crate::solver::study::{NumericRule, Study};
use crate::theory::Nimber;

/// The windows of this many heaps are computed at a time.
const HEAPS_AT_ONCE: usize = 256;
/// A sweep pays for a heap whose windows hold this many heaps, and this many times as many as its other moves reach.
const WIDE: u64 = 24;
const WINDOWED_PER_SINGLE: u64 = 4;
/// Play from a heap reaches most of the smaller ones if a window lies within this many times its width from there.
const NEAR: u64 = 8;
/// What the windows of one heap may cost, where they are only tried.
const TICKS_PER_TRY: u64 = 200_000;
/// A heap with more options than this is not compared with the rule.
const MOST_AUDITED_OPTIONS: u64 = 2_500;

struct Windows {
    routine: NumberRoutine,
    sweep: SlidingSweep,
    options: NextOptions,
    /// No heap from this one on is swept.
    end: u64,
    /// The heaps below this are taken to have narrow windows, so that the general search does not ask about each.
    narrow_below: u64,
}

fn hindered(reason: String) -> Offer {
    let rewrite = "let each loop reach consecutive heaps, \
        as in `for k in 1..isqrt(n) -> g(n - k)`, and bar no more than a few of them";
    Offer::Hindered { reason, rewrite }
}

pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    let Some(NumericRule { instance, routine }) = study.heap_rule()? else {
        return Ok(Offer::Unsuited("its state is not one `nat`"));
    };
    if routine.body.emits_sums() {
        return Ok(Offer::Unsuited("its moves split it"));
    }
    let reading = match shape::windows(&routine, &study.evaluator.budget)? {
        ShapeReading::Shape(reading) if reading.windows == 0 => {
            return Ok(Offer::Unsuited("it has no loop over a range"));
        }
        ShapeReading::Shape(reading) => reading,
        ShapeReading::Refused(Obstacle(reason)) => return Ok(hindered(reason)),
    };
    let mut method = Windows::new(&reading);
    for heap in sample_heaps(&routine) {
        if let Some(predicted) = method.predicted_options(heap, study.evaluator)?
            && let Some(Obstacle(reason)) =
                audit_at(study.evaluator, &instance.joint, &instance.fixed, &[heap], &predicted)?
        {
            return Ok(hindered(reason));
        }
    }
    method.sweep.journal = SequenceJournal::new(study.journal("windows")?);
    Ok(Offer::Values(Box::new(method)))
}

impl Windows {
    fn new(reading: &WindowReading) -> Windows {
        Windows {
            routine: NumberRoutine::new(&reading.routine),
            sweep: SlidingSweep::new(reading.windows),
            options: NextOptions::none(reading.windows),
            end: MOST_HEAPS,
            narrow_below: 0,
        }
    }

    /// The records of one `heap`, unless they are expensive or the rule fails there.
    fn try_records(&mut self, heap: i64, evaluator: &mut Evaluator) -> Result<Option<Vec<WindowRecord>>> {
        let records =
            |evaluator: &mut Evaluator| Ok(WindowRecord::all(self.routine.run(&[heap, heap], evaluator)?).collect());
        match evaluator.if_within_reach(TICKS_PER_TRY, records) {
            Err(error) if !error.is_stop() => Ok(None),
            other => other,
        }
    }

    /// The options of `heap` as the audit takes them, if they are few.
    fn predicted_options(&mut self, heap: i64, evaluator: &mut Evaluator) -> Result<Option<BTreeSet<Vec<i64>>>> {
        let Some(records) = self.try_records(heap, evaluator)? else { return Ok(None) };
        let mut options = BTreeSet::new();
        let mut window = BTreeSet::new();
        for record in records {
            if !matches!(record, WindowRecord::Hole(_)) {
                options.append(&mut window);
            }
            match record {
                WindowRecord::Window { first, last, .. } if last - first > MOST_AUDITED_OPTIONS => return Ok(None),
                WindowRecord::Window { first, last, .. } => window.extend((first..=last).map(|heap| vec![heap as i64])),
                WindowRecord::Hole(heap) => window.retain(|option| option[0] != heap as i64),
                WindowRecord::Single(heap) => options.extend([vec![heap as i64]]),
                WindowRecord::Zero => options.extend([vec![]]),
                WindowRecord::End => {}
            }
        }
        Ok(Some(options))
    }

    /// Whether most of the options of `heap` lie in wide windows, one of which is near it.
    fn has_wide_windows(&mut self, heap: u64, evaluator: &mut Evaluator) -> Result<bool> {
        let mut windowed = 0u64;
        let mut others = 0;
        let mut is_near = false;
        for record in self.try_records(heap as i64, evaluator)?.unwrap_or_default() {
            if let WindowRecord::Window { first, last, .. } = record {
                windowed = windowed.saturating_add(last - first + 1);
                is_near |= last < heap && (heap - last) / NEAR <= last - first + 1;
            } else {
                others += 1;
            }
        }
        Ok(is_near && windowed >= WIDE.max(WINDOWED_PER_SINGLE * others))
    }

    /// Values the next heaps, up to `last` at most. If one has a move that is not downward, the sweep ends there.
    fn sweep_on(&mut self, last: u64, evaluator: &mut Evaluator) -> Result<()> {
        let Windows { routine, sweep, options, end, .. } = self;
        let first = sweep.values().len();
        let numbers = routine.run(&[first as i64, last.min((first + HEAPS_AT_ONCE) as u64) as i64], evaluator)?;
        options.clear();
        // The latest window, and where its holes start.
        let mut window = 0..0;
        let mut first_hole = 0;
        for record in WindowRecord::all(numbers) {
            let next = sweep.values().len() as u64;
            match record {
                WindowRecord::Window { number, first, last } if last < next => {
                    window = first..last + 1;
                    first_hole = options.holes.len();
                    options.windows[number] = first as usize..last as usize + 1;
                }
                WindowRecord::Single(heap) if heap < next => options.singles.push(heap as usize),
                WindowRecord::Window { .. } | WindowRecord::Single(_) => {
                    *end = next;
                    break;
                }
                WindowRecord::Hole(heap) => {
                    let own = &options.holes[first_hole..];
                    if window.contains(&heap)
                        && let Err(place) = own.binary_search_by(|&other| heap.cmp(&(other as u64)))
                    {
                        options.holes.insert(first_hole + place, heap as usize);
                    }
                }
                WindowRecord::Zero => options.has_zero = true,
                WindowRecord::End => {
                    sweep.push(options, &evaluator.budget)?;
                    options.clear();
                }
            }
        }
        sweep.exchange_if_due(&evaluator.budget)
    }
}

impl Method for Windows {
    fn bytes_held(&self) -> usize {
        self.sweep.bytes_held()
    }

    fn positions(&self) -> usize {
        self.sweep.values().len()
    }
}

impl ValueMethod for Windows {
    fn describe(&self, _: &str) -> Option<String> {
        let text = "windows of smaller heaps, with a count of each value in them in place of the moves";
        (!self.sweep.values().is_empty()).then(|| text.to_owned())
    }

    fn value(&mut self, component: Component, rules: &mut Rules, _: &Tables) -> Result<Option<Nimber>> {
        let Some(heap) = component.key.as_natural() else { return Ok(None) };
        if self.known(&[heap]).is_none() && self.would_sweep(component, rules)? {
            self.sweep.reserve(heap as usize - self.positions(), rules.budget())?;
            // A loop over the heaps is likely to ask about the next ones too.
            let last = heap as u64 + HEAPS_AT_ONCE as u64;
            while (self.positions() as u64) < self.end.min(heap as u64 + 1) {
                match self.sweep_on(last, &mut rules.evaluator) {
                    // The error may be in a heap that play never reaches.
                    Err(error) if !error.is_stop() => self.end = self.positions() as u64,
                    other => other?,
                }
            }
        }
        Ok(self.known(&[heap]))
    }

    #[inline]
    fn known(&self, state: &[i64]) -> Option<Nimber> {
        self.sweep.values().get(usize::try_from(*state.first()?).ok()?).map(|&value| value.into())
    }

    fn would_sweep(&mut self, component: Component, rules: &mut Rules) -> Result<bool> {
        let Some(heap) = component.key.as_natural().map(|heap| heap as u64).filter(|&heap| heap < self.end) else {
            return Ok(false);
        };
        let swept = self.positions() as u64;
        if swept > 0 && heap <= 2 * swept {
            return Ok(true);
        }
        if heap < self.narrow_below {
            return Ok(false);
        }
        let is_wide = self.has_wide_windows(heap, &mut rules.evaluator)?
            && self.has_wide_windows(heap / 2, &mut rules.evaluator)?;
        if !is_wide {
            self.narrow_below = heap + heap / 2 + 1;
        }
        Ok(is_wide)
    }
}
