//! Primes and divisors of 64-bit numbers, each in well under a second.

/// Factors below this are found by trial division, and greater ones by Pollard's rho.
const TRIAL_LIMIT: u64 = 1000;

pub(crate) fn gcd(mut a: u64, mut b: u64) -> u64 {
    if a == 0 || b == 0 {
        return a | b;
    }
    // Stein's algorithm: shifts and subtractions are several times cheaper than division.
    let twos = (a | b).trailing_zeros();
    a >>= a.trailing_zeros();
    b >>= b.trailing_zeros();
    while a != b {
        let difference = a.abs_diff(b);
        let zeros = a.wrapping_sub(b).trailing_zeros();
        (a, b) = (a.min(b), difference >> zeros);
    }
    a << twos
}

fn multiply_mod(a: u64, b: u64, modulus: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64
}

fn power_mod(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let mut result = 1;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = multiply_mod(result, base, modulus);
        }
        base = multiply_mod(base, base, modulus);
        exponent >>= 1;
    }
    result
}

/// Whether `n` is prime, by the Miller–Rabin test. The first twelve primes as witnesses make it exact below 2**64.
pub(crate) fn is_prime(n: u64) -> bool {
    const WITNESSES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n < 2 || WITNESSES.iter().any(|&p| n.is_multiple_of(p)) {
        return WITNESSES.contains(&n);
    }
    // The least prime that is not a witness is 41, so a composite that has come this far is at least its square.
    if n < 41 * 41 {
        return true;
    }
    let twos = (n - 1).trailing_zeros();
    WITNESSES.iter().all(|&witness| {
        let x = power_mod(witness, (n - 1) >> twos, n);
        let squares = std::iter::successors(Some(x), |&x| Some(multiply_mod(x, x, n)));
        x == 1 || squares.take(twos as usize).any(|x| x == n - 1)
    })
}

/// A proper divisor of the composite `n`, by Pollard's rho with Floyd's cycle finding.
fn proper_divisor(n: u64) -> u64 {
    let mut offset = 0;
    loop {
        offset += 1;
        let step = |x| (multiply_mod(x, x, n) + offset) % n;
        let mut slow = 2;
        let mut fast = 2;
        let mut divisor = 1;
        while divisor == 1 {
            slow = step(slow);
            fast = step(step(fast));
            divisor = gcd(slow.abs_diff(fast), n);
        }
        if divisor != n {
            return divisor;
        }
    }
}

/// The prime factors of the positive `n`, ascending, with repeats.
pub(crate) fn factors(mut n: u64) -> Vec<u64> {
    let mut found = Vec::new();
    let mut trial = 2;
    while trial < TRIAL_LIMIT && trial * trial <= n {
        while n.is_multiple_of(trial) {
            found.push(trial);
            n /= trial;
        }
        trial += if trial == 2 { 1 } else { 2 };
    }
    let mut rest = if n > 1 { vec![n] } else { vec![] };
    while let Some(n) = rest.pop() {
        if n < trial * trial || is_prime(n) {
            found.push(n);
        } else {
            let divisor = proper_divisor(n);
            rest.extend([divisor, n / divisor]);
        }
    }
    found.sort_unstable();
    found
}

/// The divisors of the positive `n`, ascending.
pub(crate) fn divisors(n: u64) -> Vec<u64> {
    let mut all = vec![1];
    for run in factors(n).chunk_by(|a, b| a == b) {
        // Each new divisor is the prime times an earlier one, so the list grows by one block for each power.
        for at in 0..all.len() * run.len() {
            all.push(all[at] * run[0]);
        }
    }
    all.sort_unstable();
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_numbers_agree_with_trial_division() {
        for n in 1..3000u64 {
            let plain: Vec<u64> = (1..=n).filter(|&d| n.is_multiple_of(d)).collect();
            assert_eq!(is_prime(n), plain.len() == 2);
            assert_eq!(gcd(n, 360), *plain.iter().rfind(|&&d| 360 % d == 0).unwrap());
            assert_eq!(divisors(n), plain);
        }
    }

    #[test]
    fn large_products_split() {
        assert_eq!(factors(1_000_000_007 * 998_244_353), [998_244_353, 1_000_000_007]);
        assert_eq!(factors(1_000_003 * 1_000_003), [1_000_003, 1_000_003]);
        assert!(is_prime((1 << 61) - 1));
    }
}
