//! How much stack is left, for the recursions whose depth a user's input decides.
//!
//! The platform declares the size of the stack that it runs a command on. Stacks grow downward on every target that
//! Rust supports, so the address of a local variable then tells how much of it has been used.

use std::cell::Cell;

/// The stack that one pass over the highest expression needs, in any build.
const RESERVE_BYTES: usize = 8 << 20;

#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    /// Below this address only the reserve is left.
    floor: usize,
}

thread_local! {
    static DECLARED: Cell<Option<Extent>> = const { Cell::new(None) };
}

#[inline(always)]
fn current_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Does `work`, knowing that this thread has so many `bytes` of stack left.
pub(crate) fn declare<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    /// Puts the earlier declaration back, also after a panic.
    struct Restore(Option<Extent>);

    impl Drop for Restore {
        fn drop(&mut self) {
            DECLARED.set(self.0);
        }
    }

    let usable = bytes - RESERVE_BYTES.min(bytes / 4);
    let _restore = Restore(DECLARED.replace(Some(Extent { bytes, floor: current_address().saturating_sub(usable) })));
    work()
}

/// The size of the stack that the current command runs on.
pub(crate) fn bytes() -> usize {
    DECLARED.get().map_or(usize::MAX, |extent| extent.bytes)
}

/// Whether a recursion must go no deeper, because only the reserve is left.
pub(crate) fn is_short() -> bool {
    DECLARED.get().is_some_and(|extent| current_address() < extent.floor)
}
