//! Each kind of question, answered with keys and with the mouse.

use macroquad::input::KeyCode;
use snapback_shared::language::Language;

use super::*;
use crate::ui::rig::Rig;

struct Asked {
    rig: Rig,
    page: QuestionPage,
    question: Question,
}

fn page_of(question: &Question) -> QuestionPage {
    QuestionPage::new("", &[Item { question: question.clone(), slider: None }]).unwrap()
}

impl Asked {
    fn new(form: Form, required: bool) -> Self {
        let question = Question { id: "q".into(), text: "How?".into(), help: String::new(), form, required };
        let mut asked = Self { rig: Rig::default(), page: page_of(&question), question };
        asked.after(0.0);
        asked
    }

    /// A page of items, each a form, whether it is a slider and whether it is required.
    fn items(items: &[(Form, bool, bool)]) -> Self {
        let item = |(form, slider, required): (Form, bool, bool)| Item {
            question: Self::new(form, required).question,
            slider: slider.then(Default::default),
        };
        let items: Vec<Item> = items.iter().cloned().map(item).collect();
        let question = items[0].question.clone();
        let page = QuestionPage::new("", &items).unwrap();
        let mut asked = Self { rig: Rig::default(), page, question };
        asked.after(0.0);
        asked
    }

    /// Strikes the keys and then Enter, and returns the responses.
    fn confirm(&mut self, keys: &[KeyCode]) -> Option<Vec<Response>> {
        assert!(keys.iter().all(|key| self.key(*key).is_none()));
        self.key(KeyCode::Enter).map(|reply| match reply {
            Reply::Answers(answers) => answers.into_iter().map(|answer| answer.0).collect(),
            Reply::Continue => panic!("a question is not answered by going on"),
        })
    }

    /// Clicks on each place and then on Next, and returns the response.
    fn by_mouse(&mut self, places: &[(f32, f32)]) -> Option<Response> {
        assert!(places.iter().all(|&(x, y)| self.click(point(x, y), 0.5).is_none()));
        match self.click(NEXT.center(), 0.5)? {
            Reply::Answers(mut answers) => Some(answers.remove(0).0),
            other => panic!("{other:?}"),
        }
    }

    fn after(&mut self, seconds: f64) -> Option<Reply> {
        self.rig.frame(seconds, |frame| self.page.frame(frame, "Survey", 1, 1))
    }

    fn key(&mut self, key: KeyCode) -> Option<Reply> {
        self.rig.tap(key);
        self.after(0.5)
    }

    fn click(&mut self, at: crate::paint::Point, after_s: f64) -> Option<Reply> {
        self.rig.mouse(at, true);
        self.rig.mouse(at, false);
        self.after(after_s)
    }
}

fn scale() -> Form {
    Form::Scale { min: 1, labels: vec![String::new(); 5] }
}

#[test]
fn clicking_over_and_over_in_any_one_place_never_answers() {
    let mut asked = Asked::new(scale(), true);
    for at in (0..32 * 18).map(|cell| point((cell % 32) as f32, (cell / 32) as f32) * 20.0) {
        asked.page = page_of(&asked.question);
        assert!((0..4).all(|_| asked.click(at, 0.3).is_none()), "{at}");
    }
}

#[test]
fn a_button_held_from_before_or_a_double_click_skips_nothing() {
    let mut asked = Asked::new(scale(), false);
    assert_eq!(asked.click(NEXT.center(), 0.2), None);
    asked.rig.mouse(NEXT.center(), true);
    asked.after(0.05);
    asked.rig.mouse(NEXT.center(), false);
    assert_eq!(asked.after(2.0), None);
    assert_eq!(asked.click(NEXT.center(), 0.25), Some(Reply::answer(Response::Skipped, 2500)));
}

#[test]
fn choices_are_made_by_keyboard_and_timed() {
    let mut asked = Asked::new(scale(), true);
    assert_eq!([KeyCode::Enter, KeyCode::Key4, KeyCode::Left].map(|key| asked.key(key)), [None, None, None]);
    assert_eq!(asked.key(KeyCode::Enter), Some(Reply::answer(Response::Chosen(vec![2]), 2000)));
    let mut asked = Asked::new(Form::Multiple(vec!["a".into(), "b".into(), "c".into()]), true);
    for key in [KeyCode::Key3, KeyCode::Up, KeyCode::Space, KeyCode::Key1, KeyCode::Key2] {
        asked.key(key);
    }
    assert_eq!(asked.key(KeyCode::Enter), Some(Reply::answer(Response::Chosen(vec![0, 2]), 3000)));
}

#[test]
fn a_point_is_typed_with_its_sign_and_all_its_digits() {
    let cases = [
        (-3, 7, "-2", Some(1)),
        (-3, 7, "2", Some(5)),
        (-3, 7, "1-2", Some(1)),
        (-3, 7, "-23", Some(6)),
        (-3, 7, "2-5", None),
        (1, 5, "-2", None),
        (1, 7, "2.5", None),
        (0, 11, "10", Some(10)),
        (-10, 11, "-10", Some(0)),
        (20, 5, "23", Some(3)),
    ];
    for (min, points, typed, index) in cases {
        let mut asked = Asked::new(Form::Scale { min, labels: vec![String::new(); points] }, true);
        for letter in typed.chars() {
            asked.rig.write(&letter.to_string());
            asked.after(0.5);
        }
        let chosen = asked.key(KeyCode::Enter).map(|reply| match reply {
            Reply::Answers(answers) => match &answers[0].0 {
                Response::Chosen(chosen) => chosen[0],
                other => panic!("{other:?}"),
            },
            other => panic!("{other:?}"),
        });
        assert_eq!(chosen, index, "{typed} from {min}");
    }
    let mut asked = Asked::new(Form::Scale { min: -3, labels: vec![String::new(); 7] }, true);
    asked.rig.write("-");
    asked.after(0.5);
    asked.key(KeyCode::Backspace);
    asked.rig.write("2");
    asked.after(0.5);
    assert!(
        matches!(asked.key(KeyCode::Enter), Some(Reply::Answers(answers)) if answers[0].0 == Response::Chosen(vec![5]))
    );
}

#[test]
fn only_a_clear_number_in_range_is_taken() {
    for (typed, taken) in
        [("2,5", Some(2.5)), (" 7 ", Some(7.0)), ("1,000", None), ("2001", None), ("nan", None), ("x", None)]
    {
        let mut asked = Asked::new(Form::Number { min: 0.0, max: 2000.0 }, false);
        asked.rig.write(typed);
        assert_eq!(
            asked.key(KeyCode::Enter),
            taken.map(|number| Reply::answer(Response::Number(number), 500)),
            "{typed}"
        );
    }
}

#[test]
fn text_in_any_script_is_kept_as_typed() {
    let mut asked = Asked::new(Form::Text, true);
    asked.rig.write("é遅延я");
    asked.rig.tap(KeyCode::Left);
    asked.rig.tap(KeyCode::Backspace);
    asked.rig.write("\"ß\"");
    assert_eq!(asked.key(KeyCode::Enter), Some(Reply::answer(Response::Text("é遅\"ß\"я".into()), 500)));
}

fn points(count: usize) -> Form {
    Form::Scale { min: 0, labels: vec![String::new(); count] }
}

fn chosen(index: usize) -> Response {
    Response::Chosen(vec![index])
}

#[test]
fn a_slider_has_no_position_at_first_and_the_first_step_favours_neither_end() {
    use KeyCode::{Backspace, End, Home, Key3, Key7, Left, PageDown, PageUp, Right};
    let cases: [(usize, &[KeyCode], Option<usize>); 10] = [
        (101, &[], None),
        (101, &[Left], Some(50)),
        (101, &[Right], Some(50)),
        (10, &[Left], Some(4)),
        (10, &[Right], Some(5)),
        (1001, &[PageUp, PageUp, Left], Some(599)),
        (101, &[Home, PageDown], Some(0)),
        (101, &[End, Right], Some(100)),
        (101, &[Key3, Key7], Some(37)),
        (101, &[End, Backspace], None),
    ];
    for (count, keys, index) in cases {
        let response = Asked::items(&[(points(count), true, true)]).confirm(keys);
        assert_eq!(response, index.map(|index| vec![chosen(index)]), "{keys:?}");
    }
}

#[test]
fn a_slider_follows_a_drag_past_its_end_and_an_optional_one_can_be_cleared() {
    let mut asked = Asked::items(&[(points(101), true, true)]);
    asked.rig.mouse(point(320.0, 168.0), true);
    asked.after(0.5);
    asked.rig.mouse(point(630.0, 20.0), false);
    asked.after(0.5);
    assert_eq!(asked.by_mouse(&[]), Some(chosen(100)));
    let optional = || Asked::items(&[(points(101), true, false)]);
    assert_eq!(optional().by_mouse(&[(320.0, 168.0)]), Some(chosen(50)));
    assert_eq!(optional().by_mouse(&[(320.0, 168.0), (571.0, 168.0)]), Some(Response::Skipped));
}

#[test]
fn a_grid_waits_for_its_required_rows_and_shares_out_its_time() {
    let mut asked =
        Asked::items(&[(points(5), false, true), (points(5), false, false), (points(101), true, true)]);
    assert_eq!(asked.confirm(&[KeyCode::Key4]), None);
    // The refusal gave the keyboard to the open row.
    asked.key(KeyCode::Home);
    let answers = vec![(chosen(4), 500), (Response::Skipped, 0), (chosen(0), 1500)];
    assert_eq!(asked.key(KeyCode::Enter), Some(Reply::Answers(answers)));
}

#[test]
fn items_that_make_no_grid_are_asked_one_at_a_time() {
    let too_many = vec![(points(5), false, true); 40];
    for items in [&too_many[..], &[(points(5), false, true), (Form::Text, true, true)]] {
        assert_eq!(Asked::items(items).confirm(&[KeyCode::Key2]), Some(vec![chosen(2)]));
    }
    for form in [points(0), Form::Single(Vec::new())] {
        assert_eq!(Asked::items(&[(form, true, true)]).confirm(&[KeyCode::End, KeyCode::Left]), None);
    }
}

#[test]
fn a_number_and_a_text_are_given_with_the_mouse_alone_in_the_languages_own_signs() {
    let german = |form| {
        let mut asked = Asked::new(form, true);
        asked.rig.canvas.set_language(&Language::built_in("de"));
        asked
    };
    let (seven, mark, backspace) = ((265.0, 118.0), (345.0, 208.0), (385.0, 118.0));
    let number = || german(Form::Number { min: 0.0, max: 9000.0 });
    let typed = number().by_mouse(&[seven, seven, backspace, mark, seven, seven, seven]);
    assert_eq!(typed, Some(Response::Number(7.777)));
    let mut asked = number();
    asked.rig.write("1.000");
    assert_eq!(asked.confirm(&[]), None);
    let (shift, umlaut, space) = ((175.0, 279.0), (432.0, 237.0), (290.0, 279.0));
    let typed = german(Form::Text).by_mouse(&[shift, umlaut, space, umlaut]);
    assert_eq!(typed, Some(Response::Text("Ö ö".into())));
}
