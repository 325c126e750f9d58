//! Looks through splits for the values that are still wanted, with the widest vectors that the machine has.
//!
//! The wanted values are a bit set held in registers. Each xor is tested against it by a table look-up within the
//! vector, and only the rare hit leaves the loop.
#![allow(unsafe_code)]

use super::marks::HeapMarks;
use crate::solve::mex_set::first_unmarked;

/// Without vectors, this many splits are marked between two looks at whether any value is still wanted.
const PORTABLE_STRETCH: usize = 512;

#[derive(Clone, Copy)]
pub(super) enum SplitScanner {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl SplitScanner {
    /// The scanners that this machine can run, best last.
    fn available() -> Vec<SplitScanner> {
        let all = [
            (SplitScanner::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (SplitScanner::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (SplitScanner::Avx512, is_x86_feature_detected!("avx512bw")),
        ];
        all.into_iter().filter(|&(_, is_supported)| is_supported).map(|(scanner, _)| scanner).collect()
    }

    pub fn detect() -> SplitScanner {
        SplitScanner::available().pop().unwrap_or(SplitScanner::Portable)
    }

    pub fn name(self) -> &'static str {
        if matches!(self, SplitScanner::Portable) {
            "a scan of the splits"
        } else {
            "vector instructions over the splits"
        }
    }

    /// How many values one pass over the splits looks for.
    pub fn values_per_pass(self, bound: usize) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            SplitScanner::Avx2 if bound <= x86::MOST_VALUES => x86::PLANE,
            _ => bound,
        }
    }

    /// Marks each value below `ceiling` that is the xor of a pair, and returns how many pairs that took.
    /// The xors are all below `bound`, a power of two from 64 up.
    pub fn find(self, lesser: &[u16], greater: &[u16], marks: &mut HeapMarks, ceiling: usize, bound: usize) -> usize {
        let mut done = match self {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: this scanner is made only after the processor has been seen to have AVX-512BW.
            SplitScanner::Avx512 if bound <= x86::MOST_VALUES => unsafe {
                x86::find_avx512(lesser, greater, marks, ceiling, bound)
            },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: this scanner is made only after the processor has been seen to have AVX2.
            SplitScanner::Avx2 if bound <= x86::MOST_VALUES => unsafe {
                x86::find_avx2(lesser, greater, marks, ceiling)
            },
            _ => 0,
        };
        // What is left over, or everything if no vectors were used.
        let mut first_wanted = 0;
        for (lesser, greater) in lesser[done..].chunks(PORTABLE_STRETCH).zip(greater[done..].chunks(PORTABLE_STRETCH)) {
            first_wanted += first_unmarked(&marks[first_wanted..ceiling]);
            if first_wanted == ceiling.min(bound) {
                break;
            }
            for (a, b) in lesser.iter().zip(greater) {
                marks[usize::from(a ^ b)] = 1;
            }
            done += lesser.len();
        }
        done
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use bytemuck::cast;

    use super::HeapMarks;

    /// The values whose bits fill four AVX-512 registers.
    pub const MOST_VALUES: usize = 2048;
    /// The values whose bits fill the 16 bytes that one AVX2 look-up reads.
    pub const PLANE: usize = 128;

    /// The unmarked values below a ceiling.
    struct WantedValues {
        bits: [u64; MOST_VALUES / 64],
        count: u32,
    }

    impl WantedValues {
        #[target_feature(enable = "avx2")]
        fn new(marks: &HeapMarks, ceiling: usize) -> WantedValues {
            let mut bits = [0; MOST_VALUES / 64];
            let words = bits.iter_mut().zip(marks.as_chunks::<64>().0).take(ceiling.div_ceil(64));
            for (index, (word, marks)) in words.enumerate() {
                let halves: [__m256i; 2] = cast(*marks);
                let [low, high] = halves.map(|half| {
                    u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_setzero_si256())) as u32)
                });
                let below_ceiling = u64::MAX >> (64 * (index + 1)).saturating_sub(ceiling);
                *word = (low | high << 32) & below_ceiling;
            }
            WantedValues { count: bits.iter().map(|word| word.count_ones()).sum(), bits }
        }

        /// Marks the xors at the places that are set in `hits`, which are then no longer wanted.
        #[inline(always)]
        fn strike(&mut self, mut hits: u64, lesser: &[u16], greater: &[u16], marks: &mut HeapMarks) {
            while hits != 0 {
                let place = hits.trailing_zeros() as usize;
                let value = usize::from(lesser[place] ^ greater[place]);
                self.count -= u32::from(marks[value] ^ 1);
                marks[value] = 1;
                // The remainder changes nothing, but spares a check of the bounds.
                self.bits[value / 64 % self.bits.len()] &= !(1 << (value % 64));
                hits &= hits - 1;
            }
        }
    }

    /// The wanted values are a table of 16-bit words. The high bits of each xor pick a word, and its low four a bit.
    ///
    /// `bytemuck` casts to vectors of 512 bits only with a feature of its own, so those are transmuted.
    #[target_feature(enable = "avx512f,avx512bw,avx2,popcnt")]
    pub fn find_avx512(lesser: &[u16], greater: &[u16], marks: &mut HeapMarks, ceiling: usize, bound: usize) -> usize {
        let mut wanted = WantedValues::new(marks, ceiling);
        // SAFETY: these are plain integers of the same total size as the vectors, and every bit pattern is a vector.
        let table_of = |bits| unsafe { transmute::<[u64; 32], [__m512i; 4]>(bits) };
        // SAFETY: as above.
        let vectors = |lanes: &[u16; 64]| unsafe { transmute::<[u16; 64], [__m512i; 2]>(*lanes) };
        let mut table = table_of(wanted.bits);
        let mut done = 0;
        // A longer stretch between looks at the hits means fewer wrong guesses by the branch predictor.
        for (lesser, greater) in lesser.as_chunks::<256>().0.iter().zip(greater.as_chunks::<256>().0) {
            if wanted.count == 0 {
                break;
            }
            let lesser = lesser.as_chunks::<64>().0;
            let greater = greater.as_chunks::<64>().0;
            let test = |xor: __m512i| {
                let index = _mm512_srli_epi16::<4>(xor);
                let mut words = _mm512_permutex2var_epi16(table[0], index, table[1]);
                if bound > MOST_VALUES / 2 {
                    let is_high = _mm512_test_epi16_mask(index, _mm512_set1_epi16(64));
                    words = _mm512_mask_mov_epi16(words, is_high, _mm512_permutex2var_epi16(table[2], index, table[3]));
                }
                let bit = _mm512_sllv_epi16(_mm512_set1_epi16(1), _mm512_and_si512(xor, _mm512_set1_epi16(15)));
                u64::from(_mm512_test_epi16_mask(words, bit))
            };
            let mut hits = [0; 4];
            for (index, hits) in hits.iter_mut().enumerate() {
                let a = vectors(&lesser[index]);
                let b = vectors(&greater[index]);
                *hits = test(_mm512_xor_si512(a[0], b[0])) | test(_mm512_xor_si512(a[1], b[1])) << 32;
            }
            if hits != [0; 4] {
                for index in 0..4 {
                    wanted.strike(hits[index], &lesser[index], &greater[index], marks);
                }
                table = table_of(wanted.bits);
            }
            done += 256;
        }
        done
    }

    /// Makes one pass for each [`PLANE`] of the wanted values, which is a table of 16 bytes. Each xor is packed into a
    /// byte, whose high bits pick a byte of the table, and whose low three a bit.
    #[target_feature(enable = "avx2,popcnt")]
    pub fn find_avx2(lesser: &[u16], greater: &[u16], marks: &mut HeapMarks, ceiling: usize) -> usize {
        let mut wanted = WantedValues::new(marks, ceiling);
        let vectors = |lanes: &[u16; 32]| cast::<[u16; 32], [__m256i; 2]>(*lanes);
        let powers = _mm256_set1_epi64x(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
        let mut longest_pass = 0;
        for plane in 0..ceiling.div_ceil(PLANE) {
            let mut words = [wanted.bits[2 * plane], wanted.bits[2 * plane + 1]];
            let mut done = 0;
            let mut chunks = lesser.as_chunks::<32>().0.iter().zip(greater.as_chunks::<32>().0);
            while words != [0; 2] {
                let table = _mm256_broadcastsi128_si256(_mm_set_epi64x(words[1] as i64, words[0] as i64));
                let mut first_hit = None;
                for (lesser, greater) in chunks.by_ref() {
                    done += 32;
                    let a = vectors(lesser);
                    let b = vectors(greater);
                    // Values of other planes saturate to a byte with its top bit set.
                    let in_plane = |half: usize| {
                        _mm256_xor_si256(_mm256_xor_si256(a[half], b[half]), _mm256_set1_epi16((PLANE * plane) as i16))
                    };
                    let values = _mm256_packus_epi16(in_plane(0), in_plane(1));
                    let index = _mm256_and_si256(_mm256_srli_epi16::<3>(values), _mm256_set1_epi8(15));
                    // Such a byte reads as 0 in a look-up. The table of powers repeats, so the fourth bit does not
                    // matter.
                    let found =
                        _mm256_and_si256(_mm256_shuffle_epi8(table, index), _mm256_shuffle_epi8(powers, values));
                    if _mm256_testz_si256(found, found) == 0 {
                        first_hit = Some((found, lesser, greater));
                        break;
                    }
                }
                let Some((found, lesser, greater)) = first_hit else { break };
                // Packing has interleaved the halves by 64 bits.
                let missed =
                    _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_cmpeq_epi8(found, _mm256_setzero_si256()));
                wanted.strike((!_mm256_movemask_epi8(missed) as u32).into(), lesser, greater, marks);
                words = [wanted.bits[2 * plane], wanted.bits[2 * plane + 1]];
            }
            longest_pass = longest_pass.max(done);
        }
        longest_pass
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::heaps::marks::no_marks;

    #[test]
    fn every_scanner_marks_just_the_xors_that_are_there() {
        let mut seed = 1u64;
        let mut random = move |below: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) as usize % below
        };
        for round in 0..600 {
            let bound = 64 << (round % 7);
            let count = random(3000);
            let ceiling = random(bound + 1);
            let lesser: Vec<u16> = (0..count).map(|_| random(bound) as u16).collect();
            let greater: Vec<u16> = (0..count).map(|_| random(bound) as u16).collect();
            let mut expected = vec![0; bound];
            for (a, b) in lesser.iter().zip(&greater) {
                expected[usize::from(a ^ b)] = 1;
            }
            for scanner in SplitScanner::available() {
                let mut marks = no_marks();
                scanner.find(&lesser, &greater, &mut marks, ceiling, bound);
                assert_eq!(marks[..ceiling], expected[..ceiling], "{}", scanner.name());
            }
        }
    }
}
