//! The games of first_trial.game by the plain definition, with flat arrays, bit masks and a fast hash.

mod common;

use common::{Memo, Mex, Workload, bits, packing, total};

fn sheet(n: usize) -> u64 {
    let (side, mut mex) = (n + 1, Mex::new());
    let mut g = vec![0; side * side];
    for w in 2..side {
        for h in 2..side {
            mex.mark((2..w - 1).map(|k| g[k * side + h] ^ g[(w - k) * side + h]));
            g[w * side + h] = mex.mark((2..h - 1).map(|k| g[w * side + k] ^ g[w * side + h - k])).take();
        }
    }
    total(&g)
}

fn moore(n: usize) -> u64 {
    let at = |a: usize, b: usize, c: usize| (a * (n + 1) + b) * (n + 1) + c;
    let (mut g, mut mex) = (vec![0; at(n, n, n) + 1], Mex::new());
    for a in 0..n + 1 {
        for b in 0..n + 1 {
            for c in 0..n + 1 {
                for i in 0..a + 1 {
                    mex.mark((usize::from(i == 0)..b + 1).map(|j| g[at(a - i, b - j, c)]));
                    mex.mark((1..c + 1).map(|j| g[at(a - i, b, c - j)]));
                }
                for i in 1..b + 1 {
                    mex.mark((1..c + 1).map(|j| g[at(a, b - i, c - j)]));
                }
                g[at(a, b, c)] = mex.take();
            }
        }
    }
    total(&g)
}

fn letters(top: usize) -> u64 {
    let (mut g, mut mex) = (vec![[[0; 3]; 3]; top + 1], Mex::new());
    for n in 1..top + 1 {
        for (left, right) in (0..9).map(|ends| (ends / 3, ends % 3)) {
            for mark in 1..3 {
                let places = usize::from(mark == left)..n - usize::from(mark == right);
                mex.mark(places.map(|i| g[i][left][mark] ^ g[n - 1 - i][mark][right]));
            }
            g[n][left][right] = mex.take();
        }
    }
    total(g.as_flattened().as_flattened())
}

fn knights(cols: usize) -> u64 {
    search!(|free, taken: &[u64], option| { bits(free).for_each(|c| option(free & !taken[c])) });
    let is_taken = |a: usize, b: usize| a == b || (a / cols).abs_diff(b / cols) * (a % cols).abs_diff(b % cols) == 2;
    let taken: Vec<u64> = (0..3 * cols).map(|a| (0..3 * cols).map(|b| u64::from(is_taken(a, b)) << b).sum()).collect();
    value((1 << (2 * cols + 2)) - 1, &taken, &mut Memo::default()).into()
}

fn ells(cols: usize) -> u64 {
    let squares = (0..3 * cols).filter(|c| c % cols + 1 < cols).map(|c| (3 | 3 << cols) << c);
    let pieces: Vec<u64> = squares.flat_map(|square: u64| bits(square).map(move |c| square ^ 1 << c)).collect();
    packing((1 << (4 * cols)) - 1, &pieces, &mut Memo::default()).into()
}

fn burn(n: usize) -> u64 {
    // The token's vertex is the low byte, and each edge has a bit above that.
    search!(|state, exits: &[Vec<(u64, u64)>], option| {
        for &(edge, to) in exits[state as usize & 255].iter().filter(|(edge, _)| state & edge != 0) {
            option((state ^ edge) & !255 | to);
        }
    });
    let mut exits = vec![vec![]; n];
    for (index, (u, v)) in (0..3 * n).map(|edge| (edge / 3, (edge / 3 + edge % 3 + 1) % n)).enumerate() {
        exits[u].push((256 << index, v as u64));
        exits[v].push((256 << index, u as u64));
    }
    value(((1 << (3 * n)) - 1) << 8, &exits, &mut Memo::default()).into()
}

fn even(cols: usize) -> u64 {
    search!(|left, beside: &[u64], option| {
        bits(left).filter(|&v| (beside[v] & left).count_ones() % 2 == 0).for_each(|v| option(left ^ 1 << v))
    });
    let touch = |a: usize, b: usize| (a / cols).abs_diff(b / cols) + (a % cols).abs_diff(b % cols) == 1;
    let beside: Vec<u64> = (0..3 * cols).map(|a| (0..3 * cols).map(|b| u64::from(touch(a, b)) << b).sum()).collect();
    value((1 << (3 * cols)) - 1, &beside, &mut Memo::default()).into()
}

fn schuh(n: usize) -> u64 {
    search!(|left, divisors: &[u64], option| { bits(left).for_each(|x| option(left & !divisors[x])) });
    let divisors: Vec<u64> = (0..n + 1).map(|x| (1..x + 1).map(|d| u64::from(x % d == 0) << d).sum()).collect();
    value((2 << n) - 2, &divisors, &mut Memo::default()).into()
}

fn welter(n: usize) -> u64 {
    search!(|coins, _unused: (), option| {
        for from in bits(coins) {
            bits(!coins & ((1 << from) - 1)).for_each(|to| option(coins ^ 1 << from ^ 1 << to));
        }
    });
    value(31 << (n - 4), (), &mut Memo::default()).into()
}

fn clobber(pairs: usize) -> u64 {
    // The crosses are the low half of the word, and the noughts the high one.
    search!(|row, _unused: (), option| {
        let swapped = row.rotate_left(32);
        for at in bits(row & swapped >> 1) {
            let (left, right) = (1u64 << at, (2u64 << at).rotate_left(32));
            option(row ^ left ^ right ^ left << 1);
            option(row ^ left ^ right ^ right >> 1);
        }
    });
    let crosses: u64 = (0..pairs).map(|pair| 1 << (2 * pair)).sum();
    value(crosses | crosses << 33, (), &mut Memo::default()).into()
}

fn turtles(coins: usize) -> u64 {
    let (mut g, mut mex) = (vec![0; 1 << coins], Mex::new());
    for row in 1..g.len() {
        for turned in bits(row as u64).map(|i| (i, row ^ 1 << i)) {
            mex.mark([g[turned.1]].into_iter()).mark((0..turned.0).map(|j| g[turned.1 ^ 1 << j]));
        }
        g[row] = mex.take();
    }
    total(&g)
}

fn pegs(cols: usize) -> u64 {
    // Rows are 8 bits apart, so a jump cannot wrap around.
    search!(|full, holes: u64, option| {
        for step in [1, 8] {
            let (empty, line) = (holes & !full, 1 | 1 << step | 1 << (2 * step));
            let starts = full >> step & (full & empty >> (2 * step) | empty & full >> (2 * step));
            bits(starts).for_each(|start| option(full ^ line << start));
        }
    });
    let holes = ((1 << cols) - 1) * 0x0101_0101;
    value(holes ^ 1 << 9, holes, &mut Memo::default()).into()
}

const WORKLOADS: [Workload; 12] = [
    ("sheet", sheet, 700),
    ("moore", moore, 50),
    ("letters", letters, 6_000),
    ("knights", knights, 15),
    ("ells", ells, 7),
    ("burn", burn, 9),
    ("even", even, 8),
    ("schuh", schuh, 30),
    ("welter", welter, 36),
    ("clobber", clobber, 10),
    ("turtles", turtles, 21),
    ("pegs", pegs, 6),
];

fn main() {
    common::run(&WORKLOADS);
}
