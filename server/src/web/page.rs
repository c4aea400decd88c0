//! The one page. It holds every message that it may need, in the plan's language, and its script shows one.

use maud::{DOCTYPE, html};
use snapback_shared::language::Language;

/// Those after which trying again cannot help, and the others, by their names in the table `web`.
const FINAL: [&str; 4] = ["phone", "no_graphics", "unsupported", "elsewhere"];
const PASSING: [&str; 6] = ["blocked", "unreachable", "busy", "broken", "graphics_lost", "closed"];

/// For the game in the file `game`, which unpacks to so many bytes.
pub(crate) fn render(language: &Language, game: &str, bytes: usize) -> String {
    let catalogue = language.catalogue();
    let line = |key: &str| catalogue.line(key).to_string();
    let page = html! {
        (DOCTYPE)
        html lang=(language.code) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                title data-your-turn=(line("web.your_turn")) { "Snapback" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="page.css";
                script src="gl.js" defer {}
                script src="main.js" type="module" {}
            }
            body {
                canvas #glcanvas tabindex="0" {}
                textarea #typed hidden dir="auto" autocomplete="off" spellcheck="false" aria-label=(line("web.answer")) {}
                button #full-screen { (line("options.full_screen")) }
                main {
                    noscript { p { (line("web.no_script")) } }
                    section #loading hidden {
                        h1 { "Snapback" }
                        label { (line("web.loading")) progress data-game=(game) max=(bytes) value="0" {} }
                    }
                    section #code hidden {
                        h1 { "Snapback" }
                        p #wrong-code hidden role="alert" { (line("failure.wrong_code")) }
                        form {
                            label { (line("join.no_code")) input name="code" required autocomplete="off" spellcheck="false"; }
                            button { (line("join.join")) }
                        }
                    }
                    section #participant hidden {
                        p role="alert" {}
                        form {
                            label { (line("join.participant")) input name="participant" required autocomplete="off" spellcheck="false"; }
                            button { (line("join.join")) }
                        }
                    }
                    @for name in FINAL.iter().chain(&PASSING) {
                        section #(name) hidden role="alert" {
                            p { (line(&format!("web.{name}"))) }
                            @if PASSING.contains(name) { button.again { (line("button.try_again")) } }
                        }
                    }
                    section #failure hidden role="alert" { p {} button.again { (line("button.try_again")) } }
                    section #hidden hidden role="alert" { p { (line("web.hidden")) } button { (line("button.continue")) } }
                    section #farewell hidden { h1 {} p {} p #asks {} a #completion {} div { button.again hidden {} button #afresh hidden { (line("web.someone_else")) } } }
                }
            }
        }
    };
    page.into_string()
}
