//! Nim multiplication (Conway, *On Numbers and Games*, chapter 6).

use super::Nimber;

/// The product in the field of nimbers below 2**64.
pub(crate) fn multiply(a: Nimber, b: Nimber) -> Nimber {
    multiply_within(a, b, 64)
}

/// The product of two nimbers below `2**bits`, where `bits` is a power of two.
///
/// With `F = 2**half` a Fermat power, `F ⊗ F = F ⊕ F/2` and `F ⊗ x = F·x` for `x < F`. So each factor is split as
/// `high ⊗ F ⊕ low`, and as in Karatsuba's method one product of sums stands for the two cross terms.
fn multiply_within(a: Nimber, b: Nimber, bits: u32) -> Nimber {
    if a < 2 || b < 2 {
        return a * b;
    }
    let half = bits / 2;
    let split = |x: Nimber| (x >> half, x & ((1 << half) - 1));
    let (a_high, a_low) = split(a);
    let (b_high, b_low) = split(b);
    let low = multiply_within(a_low, b_low, half);
    let middle = multiply_within(a_high ^ a_low, b_high ^ b_low, half) ^ low;
    let high = multiply_within(a_high, b_high, half);
    middle << half ^ low ^ multiply_within(high, 1 << (half - 1), half)
}

/// The fewest copies of a game that are worth as much as `count` in normal play, and that are a sum if those are.
///
/// Equal finite values cancel in pairs. Infinite ones do not, but any two or more add up to the same.
pub(crate) fn fewest_copies(count: i64) -> i64 {
    count.min(2 + count % 2)
}

#[cfg(test)]
mod tests {
    use crate::theory::mex;

    #[test]
    fn the_product_is_the_mex_of_its_definition() {
        let mut table = [[0; 24]; 24];
        for a in 0..24 {
            for b in 0..24 {
                let smaller = (0..a).flat_map(|x| (0..b).map(move |y| (x, y)));
                table[a][b] = mex(smaller.map(|(x, y)| table[x][b] ^ table[a][y] ^ table[x][y]));
                assert_eq!(super::multiply(a as u64, b as u64), table[a][b]);
            }
        }
    }
}
