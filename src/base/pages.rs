//! Large tables: whether one can be allocated, and advice to the machine about it, without which random look-ups spend
//! most of their time waiting.

use super::budget::Budget;
use super::diagnostic::{Diagnostic, Result};

/// No allocation can be larger. Only with addresses of 32 bits can a table come near it.
pub(crate) const LARGEST_ARRAY_BYTES: usize = isize::MAX as usize;

/// As [`Budget::reserve`], for an array of `count` items. Their total size may be too large for a `usize`.
pub(crate) fn reserve_array(count: usize, item_bytes: usize, budget: &Budget) -> Result<()> {
    budget.reserve(count.saturating_mul(item_bytes))?;
    check_addressable(count, item_bytes)
}

/// Fails if an array of `count` items is too large to be allocated, however much memory is allowed.
pub(crate) fn check_addressable(count: usize, item_bytes: usize) -> Result<()> {
    if count.saturating_mul(item_bytes) > LARGEST_ARRAY_BYTES {
        return Err(Diagnostic::limit("limit reached: this needs a larger table than the machine can address"));
    }
    Ok(())
}

/// Asks the system to back the capacity of `items` with huge pages where it is first written. It may refuse.
#[cfg(target_os = "linux")]
#[allow(clippy::ptr_arg, reason = "the spare capacity matters, and a slice has none")]
pub(crate) fn prefer_huge<T>(items: &Vec<T>) {
    const PAGE: usize = 4 << 10;
    const HUGE_PAGE: usize = 2 << 20;

    let start = items.as_ptr() as usize;
    let bytes = items.capacity() * size_of::<T>();
    if bytes >= 2 * HUGE_PAGE {
        // The whole mapping gets the advice, since one that is split cannot be grown in place.
        let first = start / PAGE * PAGE;
        #[allow(unsafe_code)]
        // SAFETY: this advice changes no contents and no protection, and every page in the range holds part of `items`.
        unsafe {
            libc::madvise(first as *mut libc::c_void, start + bytes - first, libc::MADV_HUGEPAGE);
        }
    }
}

/// Only Linux takes advice about huge pages.
#[cfg(not(target_os = "linux"))]
#[allow(clippy::ptr_arg, reason = "the signature is that of the function for Linux")]
pub(crate) fn prefer_huge<T>(_: &Vec<T>) {}

/// `size` default items, on huge pages if the system allows.
pub(crate) fn filled<T: Default>(size: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(size);
    prefer_huge(&items);
    items.resize_with(size, T::default);
    items
}

/// Starts to fetch the item at `index`, which need not exist.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: a prefetch reads nothing and faults on no address, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
