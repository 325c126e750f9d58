//! The games of second_trial.game by the plain definition, with flat arrays, bit masks and a fast hash.

mod common;

use common::{Memo, Mex, Workload, bits, total};

fn ends(n: usize) -> u64 {
    // A heap is a byte, and the first is the lowest.
    fn value(xs: u64, memo: &mut std::collections::HashMap<u64, u16, common::Fast>) -> u16 {
        if let Some(&known) = memo.get(&xs).or((xs == 0).then_some(&0)) {
            return known;
        }
        let last = xs.ilog2() / 8 * 8;
        let mut seen = [false; 1024];
        for k in 1..(xs & 255) + 1 {
            seen[usize::from(value(if k == xs & 255 { xs >> 8 } else { xs - k }, memo))] = true;
        }
        for k in 1..(xs >> last) + 1 {
            seen[usize::from(value(xs - (k << last), memo))] = true;
        }
        let mex = seen.iter().position(|&seen| !seen).expect("values are small") as u16;
        memo.insert(xs, mex);
        mex
    }
    let mut memo = Default::default();
    let rows = (1..n as u8 + 1).flat_map(|a| (1..n as u8 + 1).map(move |b| [a, 200, b, 150, 100, 250, 0, 0]));
    rows.map(|row| u64::from(value(u64::from_le_bytes(row), &mut memo))).sum()
}

fn circle(n: usize) -> u64 {
    let strides: [usize; 5] = std::array::from_fn(|heap| (n + 1).pow(heap as u32));
    let (mut g, mut mex) = (vec![0; (n + 1).pow(5)], Mex::new());
    for at in 0..g.len() {
        for (own, next) in (0..5).map(|heap| (strides[heap], strides[(heap + 1) % 5])) {
            for i in 0..at / own % (n + 1) + 1 {
                mex.mark((usize::from(i == 0)..at / next % (n + 1) + 1).map(|j| g[at - i * own - j * next]));
            }
        }
        g[at] = mex.take();
    }
    g[g.len() - 1].into()
}

fn queens(cols: usize) -> u64 {
    search!(|placed, attacked: &[u64], option| {
        let free = bits(placed).fold((1 << attacked.len()) - 1, |free, queen| free & !attacked[queen]);
        bits(free).for_each(|c| option(placed | 1 << c))
    });
    let attacks = |a: usize, b: usize| {
        let (down, across) = ((a / cols).abs_diff(b / cols), (a % cols).abs_diff(b % cols));
        down == 0 || across == 0 || down == across
    };
    let attacked: Vec<u64> = (0..7 * cols).map(|a| (0..7 * cols).map(|b| u64::from(attacks(a, b)) << b).sum()).collect();
    value(0, &attacked, &mut Memo::default()).into()
}

fn juniper(n: usize) -> u64 {
    // The last number is the top byte.
    search!(|state, related: &[u64], option| {
        let used = state << 8 >> 8;
        bits(related[state as usize >> 56] & !used).for_each(|x| option(used | 1 << x | (x as u64) << 56))
    });
    let related: Vec<u64> =
        (0..n + 1).map(|a| (1..n + 1).map(|x| u64::from(x % a.max(1) == 0 || a % x == 0) << x).sum()).collect();
    value(4 | 2 << 56, &related, &mut Memo::default()).into()
}

fn crosses(cols: usize) -> u64 {
    // Rows are 8 bits apart, and the last column is never used.
    search!(|marks, cells: u64, option| {
        for next in bits(cells & !marks).map(|c| marks | 1 << c) {
            if [1, 7, 8, 9].iter().all(|step| next & next >> step & next >> (2 * step) == 0) {
                option(next);
            }
        }
    });
    value(0, ((1 << cols) - 1) * 0x0101_0101, &mut Memo::default()).into()
}

fn matrix(n: usize) -> u64 {
    // Each heap has 7 bits.
    search!(|heaps, lines: &[[usize; 3]], option| {
        for line in lines {
            let taken: u64 = line.iter().map(|cell| u64::from(heaps >> (7 * cell) & 127 > 0) << (7 * cell)).sum();
            if taken > 0 {
                option(heaps - taken);
            }
        }
    });
    let lines: Vec<[usize; 3]> = (0..3).flat_map(|i| [[3 * i, 3 * i + 1, 3 * i + 2], [i, i + 3, i + 6]]).collect();
    value((0..9).map(|cell| ((n + cell / 3 * (cell % 3) % 3) as u64) << (7 * cell)).sum(), &lines, &mut Memo::default()).into()
}

fn aliquot(top: usize) -> u64 {
    let (mut g, mut mex) = (vec![0; top + 1], Mex::new());
    for n in 2..top + 1 {
        for d in (1..n.isqrt() as u32 + 1).filter(|d| n as u32 % d == 0).map(|d| d as usize) {
            mex.mark([d, n / d].into_iter().filter(|&d| d < n).map(|d| g[n - d]));
        }
        g[n] = mex.take();
    }
    total(&g)
}

fn figures(top: usize) -> u64 {
    let (mut g, mut mex) = (vec![0; top + 1], Mex::new());
    for n in 1..top + 1 {
        let digits = std::iter::successors(Some(n), |&rest| (rest >= 10).then_some(rest / 10)).map(|rest| rest % 10);
        g[n] = mex.mark(digits.filter(|&d| d > 0).map(|d| g[n - d])).take();
    }
    total(&g)
}

fn distinct(top: usize) -> u64 {
    let (mut g, mut mex) = (vec![0; top + 1], Mex::new());
    for n in 1..top + 1 {
        mex.mark((1..n.div_ceil(2)).map(|a| g[a] ^ g[n - a]));
        for a in 1..n / 3 {
            mex.mark((a + 1..(n - a).div_ceil(2)).map(|b| g[a] ^ g[b] ^ g[n - a - b]));
        }
        g[n] = mex.take();
    }
    total(&g)
}

fn hack(cols: usize) -> u64 {
    // A state is the edges that are left, and each edge is given with those that it touches.
    search!(|left, touching: &[u64], option| {
        for rest in bits(left).map(|edge| left ^ 1 << edge) {
            let mut reached = rest & touching[touching.len() - 1];
            let mut newest = reached;
            while newest != 0 {
                newest = bits(newest).fold(0, |all, edge| all | touching[edge]) & rest & !reached;
                reached |= newest;
            }
            option(reached);
        }
    });
    let across = (0..3 * cols).filter(|v| v % cols + 1 < cols).map(|v| 3 << v);
    let edges: Vec<u64> = across.chain((0..2 * cols).map(|v| (1 | 1 << cols) << v)).collect();
    let touched = |ends: &u64| (0..edges.len()).map(|edge| u64::from(edges[edge] & ends != 0) << edge).sum();
    let touching: Vec<u64> = edges.iter().chain([&1]).map(touched).collect();
    value((1 << edges.len()) - 1, &touching, &mut Memo::default()).into()
}

fn dominate(cols: usize) -> u64 {
    search!(|done, near: &[u64], option| {
        near.iter().filter(|&near| near & !done != 0).for_each(|near| option(done | near))
    });
    let is_near = |a: usize, b: usize| (a / cols).abs_diff(b / cols) + (a % cols).abs_diff(b % cols) <= 1;
    let near: Vec<u64> = (0..3 * cols).map(|a| (0..3 * cols).map(|b| u64::from(is_near(a, b)) << b).sum()).collect();
    value(0, &near, &mut Memo::default()).into()
}

fn dot(radius: usize) -> u64 {
    let (side, mut mex) = (2 * radius + 1, Mex::new());
    let mut g = vec![0; side * side];
    let is_inside = |&(x, y): &(usize, usize)| x.abs_diff(radius).pow(2) + y.abs_diff(radius).pow(2) <= radius * radius;
    for (x, y) in (0..side).rev().flat_map(|x| (0..side).rev().map(move |y| (x, y))) {
        let targets = [(1, 2), (3, 1), (0, 5), (4, 4), (7, 0), (2, 9)].map(|(dx, dy)| (x + dx, y + dy));
        g[x * side + y] = mex.mark(targets.into_iter().filter(is_inside).map(|(x, y)| g[x * side + y])).take();
    }
    total(&g)
}

const WORKLOADS: [Workload; 12] = [
    ("ends", ends, 5),
    ("circle", circle, 13),
    ("queens", queens, 9),
    ("juniper", juniper, 30),
    ("crosses", crosses, 6),
    ("matrix", matrix, 12),
    ("aliquot", aliquot, 500_000),
    ("figures", figures, 20_000_000),
    ("distinct", distinct, 2_000),
    ("hack", hack, 5),
    ("dominate", dominate, 9),
    ("dot", dot, 2_000),
];

fn main() {
    common::run(&WORKLOADS);
}
