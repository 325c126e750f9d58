//! Advice to the machine about large tables, whose random look-ups otherwise spend most of their time waiting.

const HUGE_PAGE: usize = 2 << 20;

/// Asks the system to back the capacity of `items` with huge pages where it is first written. It may refuse.
#[allow(clippy::ptr_arg, reason = "the spare capacity matters, and a slice has none")]
pub(crate) fn prefer_huge<T>(items: &Vec<T>) {
    let (start, bytes) = (items.as_ptr() as usize, items.capacity() * size_of::<T>());
    #[cfg(target_os = "linux")]
    if bytes >= 2 * HUGE_PAGE {
        // The whole mapping gets the advice, since one that is split cannot be grown in place.
        let first = start / 4096 * 4096;
        #[allow(unsafe_code)]
        // SAFETY: this advice changes no contents and no protection, and every page in the range holds part of `items`.
        unsafe {
            libc::madvise(first as *mut libc::c_void, start + bytes - first, libc::MADV_HUGEPAGE);
        }
    }
    let _ = (start, bytes, HUGE_PAGE);
}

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
    let _ = address;
}
