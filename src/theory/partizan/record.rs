//! Forms on a page of the cache. Each is written once on a page, after its followers, and is then named by its place
//! among those:
//!
//! ```text
//! | 0 | the number | the ups | the nimber |            a triple
//! | 1 | Left's options | Right's options |             any other form
//! ```

use super::calculator::Calculator;
use super::canonical::OptionList;
use super::dyadic::Dyadic;
use super::form::Form;
use super::side::Side;
use super::store::{FormId, FormStore};
use super::triple::Triple;
use crate::base::cache::{Page, Reader, Writer};
use crate::base::{Budget, Result};

const TRIPLE: u64 = 0;
const GENERAL: u64 = 1;
/// It follows the last form.
const END: u64 = 2;

impl FormStore {
    /// Writes those of `root` and its followers that are not yet on the `page`, and returns the place of `root` there.
    pub fn write(&self, root: FormId, page: &mut Page) -> u32 {
        let place_of = |page: &Page, id: FormId| page.numbers.get(&(id.index() as u32)).copied();
        let mut waiting = Vec::new();
        let mut next = root;
        let place = loop {
            if let Some(place) = place_of(page, next) {
                let Some(parent) = waiting.pop() else { break place };
                next = parent;
                continue;
            }
            let node = self.node(next);
            if let Some(Triple { number, ups, star }) = node.triple() {
                number.write(page.writer.number(TRIPLE));
                page.writer.signed(ups).number(star);
            } else {
                let options = Side::BOTH.map(|side| node.listed_options(side));
                let before = waiting.len();
                waiting.push(next);
                waiting.extend(options.iter().copied().flatten().filter(|&&id| place_of(page, id).is_none()));
                if waiting.len() > before + 1 {
                    next = waiting.pop().unwrap_or(next);
                    continue;
                }
                waiting.pop();
                let Page { writer, numbers, .. } = page;
                writer.number(GENERAL);
                for own in options {
                    writer.list(own.iter().map(|id| numbers[&(id.index() as u32)].into()));
                }
            }
            page.numbers.insert(next.index() as u32, page.numbers.len() as u32);
        };
        page.writer.number(END);
        place
    }

    /// Reads what one call of [`FormStore::write`] has written, and adds it to the `forms` of its page.
    pub fn read(&self, page: &mut Reader, forms: &mut Vec<FormId>, budget: &Budget) -> Result<()> {
        while !page.is_finished() {
            let form = match page.number() {
                TRIPLE => {
                    let triple = Triple { number: Dyadic::read(page), ups: page.signed(), star: page.number() };
                    self.triple(&triple, budget)?
                }
                GENERAL => {
                    let of_side = |_| page.list().filter_map(|place| forms.get(place as usize).copied()).collect();
                    let [mut lefts, mut rights]: [OptionList; 2] = Side::BOTH.map(of_side);
                    self.general([&mut lefts, &mut rights], budget)?
                }
                _ => break,
            };
            forms.push(form);
        }
        Ok(())
    }
}

impl Calculator<'_> {
    /// Writes one `form` with all its followers.
    pub fn write(&mut self, form: &Form, out: &mut Writer) -> Result<()> {
        let mut page = Page::default();
        let root = self.import(form)?;
        self.store.write(root, &mut page);
        out.bytes.append(&mut page.writer.bytes);
        Ok(())
    }

    pub fn read(&mut self, page: &mut Reader) -> Result<Form> {
        let mut forms = Vec::new();
        self.store.read(page, &mut forms, self.budget)?;
        self.export(forms.last().copied().unwrap_or(FormId::ZERO))
    }
}
