//! The answers that a question in a loop is expected to need next.
//!
//! When the arguments of a question have twice moved by the same step, the host is asked for the answers that it knows
//! along that line. Machine code then only compares the arguments with the expected ones.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

use super::translate::{MEMORY, Translator};
use crate::base::{DefId, Result};
use crate::exec::vm::Host;
use crate::exec::vm::code::{Action, Code, Site};
use crate::lang::builtin::Ask;

const MOST_ARGUMENTS: usize = 8;
const LONGEST: usize = 256;

type Arguments = [i64; MOST_ARGUMENTS];

#[repr(C)]
pub(super) struct Forecast {
    /// Machine code writes the arguments here before it calls for help.
    asked: Arguments,
    expected: Arguments,
    step: Arguments,
    /// The answer for the expected arguments is at `next`, if that is below `len`.
    next: usize,
    len: usize,
    answers: [i64; LONGEST],
    question: (Ask, DefId, usize),
}

fn question(site: &Site) -> Option<(Ask, DefId, usize)> {
    let Action::AskInts(ask, game) = site.action else { return None };
    (site.ints.len() <= MOST_ARGUMENTS).then_some((ask, game, site.ints.len()))
}

impl Forecast {
    /// The sites of `code` that have one.
    pub fn sites(code: &Code) -> impl Iterator<Item = usize> + '_ {
        (0..code.sites.len()).filter(|&index| question(&code.sites[index]).is_some())
    }

    pub fn new(site: &Site) -> Option<Forecast> {
        let (asked, expected, step, next, len) = Default::default();
        Some(Forecast { asked, expected, step, next, len, answers: [0; LONGEST], question: question(site)? })
    }

    /// Answers the question that was asked, and forecasts the next.
    #[inline(always)]
    pub fn answer(&mut self, host: &mut impl Host) -> Result<i64> {
        let (ask, game, count) = self.question;
        let answer = host.ask_ints(ask, game, &self.asked[..count])?;
        let mut is_steady = true;
        for index in 0..count {
            let surprise = self.asked[index].wrapping_sub(self.expected[index]);
            // A new row starts elsewhere, and then goes by the step of the last.
            self.step[index] = self.step[index].wrapping_add(if self.len > 0 { 0 } else { surprise });
            self.expected[index] = self.asked[index].wrapping_add(self.step[index]);
            is_steady &= surprise == 0;
        }
        // What is fetched in vain is at most twice what has just been used.
        let room = if is_steady || self.next > 0 { (2 * self.next + 2).min(LONGEST) } else { 0 };
        let line = (&self.expected[..count], &self.step[..count]);
        (self.next, self.len) =
            (0, if room == 0 { 0 } else { host.known_along(ask, game, line, &mut self.answers[..room]) });
        Ok(answer)
    }
}

impl Translator<'_> {
    /// Translates the instruction at this `site`, if it is a question.
    pub(super) fn question(&mut self, index: usize) -> bool {
        let Some(place) = Forecast::sites(self.code).position(|own| own == index) else { return false };
        let (site, all) = (
            &self.code.sites[index],
            self.f.ins().load(I64, MEMORY, self.context, offset_of!(super::Context, forecasts) as i32),
        );
        let (own, unforeseen) =
            (self.f.ins().iadd_imm_s(all, (place * size_of::<Forecast>()) as i64), self.f.create_block());
        let at = |field: usize, index: usize| (field + 8 * index) as i32;
        let args: Vec<_> = site.ints.iter().map(|&register| self.get(register)).collect();
        let [next, len] = [offset_of!(Forecast, next), offset_of!(Forecast, len)]
            .map(|field| self.f.ins().load(I64, MEMORY, own, at(field, 0)));
        let is_known = self.f.ins().icmp(IntCC::UnsignedLessThan, next, len);
        self.unless(is_known, unforeseen);
        for (index, &arg) in args.iter().enumerate() {
            let expected = self.f.ins().load(I64, MEMORY, own, at(offset_of!(Forecast, expected), index));
            let is_expected = self.f.ins().icmp(IntCC::Equal, arg, expected);
            self.unless(is_expected, unforeseen);
        }
        for (index, &arg) in args.iter().enumerate() {
            let step = self.f.ins().load(I64, MEMORY, own, at(offset_of!(Forecast, step), index));
            let expected = self.f.ins().iadd(arg, step);
            self.f.ins().store(MEMORY, expected, own, at(offset_of!(Forecast, expected), index));
        }
        let (after, offset) = (self.f.ins().iadd_imm_s(next, 1), self.f.ins().ishl_imm_s(next, 3));
        self.f.ins().store(MEMORY, after, own, at(offset_of!(Forecast, next), 0));
        let address = self.f.ins().iadd(own, offset);
        let answer = self.f.ins().load(I64, MEMORY, address, at(offset_of!(Forecast, answers), 0));
        self.set(site.result, answer);
        self.done();

        self.f.switch_to_block(unforeseen);
        for (index, &arg) in args.iter().enumerate() {
            self.f.ins().store(MEMORY, arg, own, at(offset_of!(Forecast, asked), index));
        }
        self.f.ins().store(MEMORY, own, self.context, offset_of!(super::Context, asking) as i32);
        let answer = self.help(offset_of!(super::Context, ask));
        self.set(site.result, answer);
        self.done()
    }
}
