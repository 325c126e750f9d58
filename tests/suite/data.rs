//! `data` and `print`: files as people save them, and output as a judge wants it.

use crate::support::{Folder, Ran, grundy, script};

fn read(name: &str, ty: &str, bytes: impl AsRef<[u8]>) -> Ran {
    let folder = Folder::new();
    folder
        .write(&format!("in/{name}"), bytes)
        .write("in/a.game", format!("state Town = Port | Mill\ndata D: {ty} = \"{name}\""));
    folder.run(&["-f", "in/a.game", "eval", "D"])
}

#[test]
fn each_type_is_read() {
    let cases = [
        ("a.txt", "str", "a b\r\nc", r#""a b\nc""#),
        ("a", "[int]", "3\n\n 1\t-2  +300", "[3, 1, -2, 300]"),
        ("a.txt", "[str]", "ash elm\noak\n", r#"["ash", "elm", "oak"]"#),
        ("a.txt", "[[nat]]", "2\n\n1000 2000\n7 7 700\n", "[[2], [1000, 2000], [7, 7, 700]]"),
        ("a.txt", "[(Town, bool, int)]", "Mill TRUE 1", "[(Mill, true, 1)]"),
        ("a.txt", "[int]", "", "[]"),
        ("a.g6", "[graph]", ">>graph6<<Bg\nA?\n", "[graph([(0, 1), (1, 2)]), graph([0, 1], [])]"),
        ("a.csv", "[(str, str)]", "\"a, b\",c;d\ne,\n", r#"[("a, b", "c;d"), ("e", "")]"#),
        ("a.csv", "[str]", "New York\na;b\nRome\n", r#"["New York", "a;b", "Rome"]"#),
        ("a.json", "{str: {str: int}}", r#"{"value": {}}"#, "{:}"),
        ("a.json", "{str: int}", r#"{"value": 1, "w": 2}"#, r#"{"value": 1, "w": 2}"#),
        ("a.json", "{int: {int}}", r#"{"2": [3, 1, 3], "1": []}"#, "{1: {}, 2: {1, 3}}"),
    ];
    for (name, ty, text, expected) in cases {
        assert_eq!(read(name, ty, text).ok().trim_end(), expected);
    }
}

#[test]
fn json_reads_what_it_writes() {
    let ty = "({str: [Outcome]}, {(int, int): bool}, graph, board, [(str, int)])";
    let value = r#"({"a\n": [Win]}, {(1, 2): true}, graph([0, 1, 5], [(0, 1), (0, 1)]), {(0, 1)}, [("", -1)])"#;
    let written = grundy(&["--format", "json", "eval", value]).ok();
    let bare = serde_json::from_str::<serde_json::Value>(&written).unwrap()["value"].to_string();
    for text in [written, bare] {
        assert_eq!(read("a.json", ty, text).ok().trim_end(), value);
    }
}

#[test]
fn a_file_as_a_spreadsheet_saves_it_is_the_same() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let saved: [(&str, Vec<u8>); 9] = [
        ("a.csv", "1,2\n3,-4".into()),
        ("a.CSV", "\u{feff}from;to\r\n1;2\r\n3;-4\r\n;\r\n".into()),
        ("a.csv", "Roads, 2024 survey\n\nfrom;to\n\"1\";\"2\"\n 3 ; −4 \n".into()),
        ("a.csv", "sep=;\n1;2;;\n3;-4;;\n".into()),
        ("a.csv", "1\t2\r3\t-4\r".into()),
        ("a.tsv", utf16("from\tto\r\n1\t2\r\n3\t-4\r\n")),
        ("a.txt", utf16("1 2\r\n3 -4\r\n")),
        ("a.txt", "# roads\nx1 x2\n1\u{a0}2\n\u{feff}3 -4 \n\n".into()),
        ("a.json", "\u{feff}[[1, 2],\r\n [3, -4]]\r\n".into()),
    ];
    for (name, bytes) in saved {
        assert_eq!(read(name, "[(int, int)]", &bytes).ok(), "[(1, 2), (3, -4)]\n");
        assert_eq!(read(name, "[[int]]", &bytes).ok(), "[[1, 2], [3, -4]]\n");
    }
}

#[test]
fn a_misfit_has_its_file_line_and_field() {
    let cases: [(&str, &str, &[u8], &str); 13] = [
        ("a.txt", "[(int, int)]", b"3\n1 2", "a.txt, line 1: this row has 1 field, but the type has 2"),
        ("a.txt", "[int]", b"1 2\n\n3 x", r#"a.txt, line 3: field 2, "x", is not an integer"#),
        ("a.txt", "[int]", b"1\ntotal", r#"line 2: field 1, "total""#),
        ("a.txt", "[int]", b"1,2\n3", "only in a file named .csv"),
        ("a.txt", "[int]", b"2.5\n3", "a row that holds a number is not skipped"),
        ("a.txt", "[int]", b"ash\nelm", "no row of the file fits"),
        ("a.txt", "[nat]", b"1 -1", "is negative"),
        ("a.txt", "[int]", b"99999999999999999999", "does not fit 64 bits"),
        ("a.csv", "[[int]]", b"1,2\r\n\r\n\r\n3,,4", r#"line 4: field 2, "", is empty"#),
        ("a.csv", "[str]", b"a\ncaf\xe9", "line 2 has the byte 0xe9"),
        ("a.txt", "[graph]", b"Bg\nDQ", "line 2: field 1, \"DQ\", is not graph6: a graph of 5 vertices takes 3"),
        ("a.json", "[[nat]]", b"[[1],\n[-2]]", "a.json, line 2: invalid type: integer `-2`, expected `nat`"),
        ("a.txt", "{int}", b"1", "text cannot be read as `{int}`"),
    ];
    for (name, ty, bytes, words) in cases {
        read(name, ty, bytes).fails(1, words);
    }
    read("a.json", "[position]", "[]").fails(1, "a position cannot be read");
}

#[test]
fn a_row_that_is_skipped_below_a_header_is_warned_of() {
    let ran =
        read("a.csv", "[(str, int)]", "name,age\nash,n/a\nelm,5\n").fails(0, "a.csv, line 2: this row is skipped");
    assert_eq!(ran.out, "[(\"elm\", 5)]\n");
    assert_eq!(read("a.csv", "[(str, int)]", "Trees,\nname,age\nelm,5\n").ok(), ran.out);
}

#[test]
fn a_file_is_read_only_when_it_is_needed_and_never_replaced() {
    let folder = Folder::new();
    folder.write("a.game", "data D: [int] = \"heaps.txt\"").write("heap.txt", "1");
    assert_eq!(folder.run(&["-f", "a.game", "1 + 1"]).ok(), "2\n");
    folder.run(&["-f", "a.game", "D"]).fails(1, "did you mean heap.txt?");
    folder.write("heaps.txt", "1 2");
    assert_ne!(folder.run(&["-f", "a.game", "print D", "--output", "heaps.txt"]).status, 0);
    assert_eq!(folder.read("heaps.txt"), "1 2");
}

#[test]
fn standard_input_holds_data_or_commands() {
    let folder = Folder::new();
    folder.write("a.game", "data ROWS: [[int]] = \"-\"  data ALL: [int] = \"-\"");
    let command = "print (if wins(nim(row)) then \"First\" else \"Second\", len(ALL)) for row in ROWS[1..]";
    assert_eq!(folder.pipe(&["-f", "a.game", command], "2\r\n1 2 3\r\n4 5\r\n").ok(), "Second 6\nFirst 6\n");
    folder.pipe(&["-f", "a.game"], "ROWS\n").fails(1, "the commands come from there");
}

#[test]
fn a_large_list_of_data_gets_its_index() {
    let folder = Folder::new();
    folder.write("e.txt", (1..150_000).map(|v| format!("{v} {}\n", v / 2)).collect::<String>());
    folder.write("a.game", "data E: [(int, int)] = \"e.txt\"  game g(v) { move for (a, b) in E if a == v -> g(b) }");
    let commands = "check wins(g(v)) == (bit_length(v) % 2 == 1) for v in 0..<150_000\nstats";
    assert!(folder.pipe(&["-f", "a.game", "--format", "json", "--timeout", "60"], commands).ok().contains("\"index\""));
}

#[test]
fn print_writes_bare_lines() {
    let cases = [
        ("print \"a \\\"b\\\"\"", "a \"b\"\n"),
        ("print ([1, 2], {(3, \"x\")}, {4: true}, Win, dim(3))", "1 2 3 x 4 true Win dim(3)\n"),
        ("print 1..n for n in 0..2", "\n1\n1 2\n"),
        ("print n for n in 1..0", ""),
        ("print \"a\\nb\\t\\u{1b}[2J\"", "a\nb\t\\u{1b}[2J\n"),
        (
            "set format json\nprint [n] for n in 1..2",
            "{\"ok\":true,\"notices\":[]}\n{\"columns\":[\"value\"],\"rows\":[[[1]],[[2]]]}\n",
        ),
    ];
    for (command, expected) in cases {
        assert_eq!(script(command).ok(), expected);
    }
    assert_eq!(grundy(&["print n for n in 1..250_000"]).ok().lines().count(), 250_000);
    assert_eq!(grundy(&["print len([0] * n) for n in [1, 2, 1e12]"]).fails(3, "limit reached").out, "1\n2\n");
}

#[test]
fn a_users_own_names_hide_the_new_words() {
    let input = "let print = 5\nlet data = [2]\nprint - 1\ndata + [3]\n(1 +\ndata [0] + (\nprint - 1))\nprint print\nfn get(n) = n\nget(7)";
    assert_eq!(script(input).ok(), "4\n[2, 3]\n7\n5\n7\n");
}
