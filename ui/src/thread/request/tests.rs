use tandem_protocol::{Choice, PermissionRequest};

use super::*;
use Input::{Back, Decide, MoreWords, Pick, Submit, Words};

/// The responses that these inputs lead to.
fn responses(body: Body, inputs: impl IntoIterator<Item = Input>) -> Vec<Response> {
    let request = Item::new("request", body);
    let mut answering = Answering::new(&request);
    let steps = inputs.into_iter().map(|input| answering.update(&request.body, input));
    steps.filter_map(|step| if let Step::Respond(response) = step { Some(response) } else { None }).collect()
}

fn question(multiple: bool) -> Question {
    let options = ["Red", "Green", "Blue"].map(|label| Choice { label: label.into(), ..Choice::default() });
    Question { text: "Which?".into(), options: options.into(), multiple }
}

fn answers(all: &[&[&str]]) -> Response {
    Response::Answers(all.iter().map(|each| each.iter().map(|answer| answer.to_string()).collect()).collect())
}

#[test]
fn always_is_only_offered_where_the_provider_offers_it() {
    let request = PermissionRequest { action: "run a command".into(), detail: "ls".into(), reason: None, always: None };
    let inputs = [Decide(Decision::Always), Pick(0), Submit, Decide(Decision::Deny)];
    assert_eq!(responses(Body::Permission(request), inputs), [Response::Decide(Decision::Deny)]);
}

#[test]
fn questions_are_answered_together_once_each_has_an_answer() {
    let questions = vec![question(false), question(true)];
    let first = [Submit, Pick(0), Pick(7), Submit, Submit, Back, Pick(1), Submit];
    let second = [Pick(2), Pick(1), Pick(0), Pick(1), Words(" teal ".into()), Decide(Decision::Allow)];
    let given = responses(Body::Question { questions }, first.into_iter().chain(second));
    assert_eq!(given, [answers(&[&["Green"], &["Red", "Blue", "teal"]])]);
}

#[test]
fn own_words_replace_a_single_choice() {
    let body = Body::Question { questions: vec![question(false)] };
    assert_eq!(
        responses(body, [Pick(0), MoreWords("t".into()), MoreWords("eal\nblue".into()), Submit]),
        [answers(&[&["teal blue"]])]
    );
}

#[test]
fn enter_in_a_plans_field_never_approves_it() {
    let inputs = [Submit, Decide(Decision::Always), Words("Add tests".into()), Submit];
    assert_eq!(responses(Body::Plan { text: "1.".into() }, inputs), [Response::Revise("Add tests".into())]);
}
