//! Pages as Chromium shows them. It is looked for in `$CHROMIUM`, or else as `chromium` on `PATH`.

use std::fs;

use serde_json::{Value, json};

use super::{HOSTILE, KINDS, with_every_kind};
use crate::shell::Shell;

/// Loads a file in a frame of some width, and returns what `probe.html` finds there.
fn look(shell: &Shell, file: &str, width: u32, is_dark: bool) -> Value {
    fs::write(shell.path().join("probe.html"), include_str!("probe.html")).unwrap();
    // Chromium refuses to start as root with its sandbox on.
    let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let command = format!(
        r#""${{CHROMIUM:-chromium}}" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
            --disable-background-networking --disable-component-update --user-data-dir="$(mktemp -d "$PWD/XXXXXX")" \
            {sandbox} --allow-file-access-from-files --blink-settings=preferredColorScheme={} \
            --dump-dom "file://$PWD/probe.html?file={file}&width={width}""#,
        u8::from(!is_dark)
    );
    let ran = shell.run(&command, "");
    let found = ran.stdout.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>"));
    let (found, _) =
        found.unwrap_or_else(|| panic!("nothing from Chromium; is it installed?\n{}", ran.stderr));
    serde_json::from_str(found).unwrap()
}

fn texts(found: &Value) -> Vec<&str> {
    found.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_hostile_symbols_as_text() {
    let shell = with_every_kind(&HOSTILE);
    // Without its content security policy, the page has only its escaping to rely on.
    let unguarded = "sed 's/Content-Security-Policy/none/'";
    shell.ok(&format!("seq-report --title '</title><img>' {KINDS} | {unguarded} >page.html"), "");
    shell.ok("head -n 1 grammars | seq-report --to svg >image.svg", "");
    let (page, image) = (look(&shell, "page.html", 1280, false), look(&shell, "image.svg", 1280, false));
    assert_eq!(page["title"], "</title><img>");
    let headings =
        ["Sequences", "Contexts", "Clusters", "Merges", "Grammars", "Rejected sequences", "Linked pairs"];
    assert_eq!(texts(&page["headings"]), headings);
    for (found, sections) in [(page, headings.len()), (image, 1)] {
        assert_eq!(
            (&found["active"], &found["ran"], &found["brokenLinks"]),
            (&json!([]), &json!(false), &json!([]))
        );
        assert!(found["links"].as_u64() > Some(2));
        assert_eq!(found["symbols"].as_array().unwrap().len(), sections);
        for symbols in found["symbols"].as_array().unwrap().iter().map(texts) {
            assert!(HOSTILE.iter().all(|name| symbols.contains(name)), "{symbols:?}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_fits_long_names_on_a_laptop_and_a_phone() {
    let names = [
        "W".repeat(500),
        "org.example.".repeat(9),
        "two words ".repeat(30) + "end",
        "語".repeat(60),
        "i".into(),
    ];
    let shell = with_every_kind(&names.each_ref().map(String::as_str));
    shell.ok(&format!("seq-report $EXAMPLES/sessions.jsonl {KINDS} >page.html"), "");
    let (laptop, phone) = (look(&shell, "page.html", 1280, false), look(&shell, "page.html", 360, true));
    assert_ne!(laptop["background"], phone["background"]);
    for found in [laptop, phone] {
        assert_eq!((&found["overflowing"], &found["overlapping"]), (&json!([]), &json!([])));
        assert!(texts(&found["symbols"][0]).contains(&"checkout"));
    }
}
