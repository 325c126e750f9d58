//! Files: `load`, `reload`, `use`, and the ways in which people really save them.

use grundy::{ErrorKind, Session};

use crate::support::{Folder, value};

const GAME: &str = "## Bốc sỏi.\ngame bốc(n) {\n  move \"lấy {k}\" for k in [1, 3, 4] -> bốc(n - k)\n}\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

fn variants(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.trim_end().to_owned(),
        text.replace("  ", "\t"),
        text.replace(" for ", "\u{a0}for\u{a0}"),
        text.replacen('"', "“", 1).replacen('"', "”", 1),
        text.replace('ố', "o\u{302}\u{301}").replace('ấ', "â\u{301}"),
    ];
    let wide = [utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes), utf16(text, u16::to_be_bytes)];
    texts.map(String::into_bytes).into_iter().chain(wide).collect()
}

#[test]
fn a_file_or_a_script_means_the_same_however_it_is_saved() {
    let folder = Folder::new();
    let expected = folder.write("trò chơi.game", GAME).run(&["trò chơi.game", "strategy", "bốc(8)"]).ok();
    assert!(expected.contains("lấy 1"), "{expected}");
    for bytes in variants(GAME) {
        assert_eq!(
            folder.write("trò chơi.game", bytes).run(&["-f", "trò chơi.game", "strategy bốc(8)"]).ok(),
            expected
        );
    }
    for bytes in variants(&format!("{GAME}grundy> STRATEGY bốc(8)\n")) {
        assert_eq!(folder.pipe(&[], bytes).ok(), expected);
    }
    folder.write("tro\u{300}.game", GAME);
    assert!(folder.pipe(&[], "load trò.game\nload \"trò chơi.game\"").ok().contains("bốc(n)"));
}

#[test]
fn what_cannot_be_read_is_named() {
    let folder = Folder::new();
    folder
        .write("old.game", b"# caf\xe9\n")
        .write("wide.game", &utf16(GAME, u16::to_le_bytes)[2..20])
        .write("d.game/x", "");
    folder.run(&["-f", "old.game", "1"]).fails(1, "legacy encoding");
    folder.run(&["-f", "wide.game", "1"]).fails(1, "save it as UTF-8");
    folder.run(&["-f", "d.game", "1"]).fails(1, "is a folder");
    folder.run(&["-f", "old", "1"]).fails(1, "did you mean old.game?");
}

#[test]
fn a_failed_reload_changes_nothing() {
    let (folder, mut session) = (Folder::new(), Session::new());
    folder
        .write("a.game", "use \"lib/b.game\"\ngame g(n) { move for k in 1..MOST -> g(n - k) }")
        .write("lib/b.game", "const MOST = 2");
    session.load_file(folder.path("a.game")).unwrap();
    assert_eq!(value(&mut session, "grundy(g(5))"), 2);
    folder.write("lib/b.game", "const MOST = ");
    assert_eq!(session.run("reload").unwrap_err().kind(), ErrorKind::Syntax);
    assert_eq!(value(&mut session, "grundy(g(5))"), 2);
    folder.write("lib/b.game", "const MOST = 3");
    session.run("reload").unwrap();
    assert_eq!(value(&mut session, "grundy(g(5))"), 1);
}

#[test]
fn use_shows_a_files_own_public_names() {
    let folder = Folder::new();
    folder
        .write("a.game", "use \"c.game\"\nconst X = 1\nconst _HIDDEN = 2\nconst A = DEEP")
        .write("b.game", "const X = 2")
        .write("c.game", "const DEEP = 7");
    let with = |body: &str| {
        folder.write("main.game", format!("use \"a.game\"\nuse \"b.game\"\n{body}")).run(&["main.game", "Y"])
    };
    assert_eq!(with("const Y = A").ok(), "7\n");
    assert_eq!(with("const X = 5\nconst Y = X").ok(), "5\n");
    with("const Y = X").fails(1, "defined by both");
    with("const Y = _HIDDEN").fails(1, "private");
    with("const Y = DEEP").fails(1, "not defined");
    folder.write("c.game", "use \"main.game\"");
    with("const Y = 1").fails(1, "main.game → a.game → c.game → main.game");
}
