//! Reading what the person types in answer to questions. No I/O.

use tandem_protocol::{Outcome, Problem, Question};

/// An option by its label or its number, several with commas between them, or else the person's own words.
pub fn read(question: &Question, typed: &str) -> Outcome<Vec<String>> {
    let option = |typed: &str| {
        let folded = typed.trim().trim_end_matches('.').to_lowercase();
        let by_label =
            question.options.iter().find(|option| option.label.trim_end_matches('.').to_lowercase() == folded);
        let by_number = || question.options.get(folded.parse::<usize>().ok()?.checked_sub(1)?);
        by_label.or_else(by_number).map(|option| option.label.clone())
    };
    if let Some(label) = option(typed) {
        return Ok(vec![label]);
    }
    match typed.split(',').map(option).collect::<Option<Vec<String>>>() {
        Some(labels) if question.multiple => Ok(labels),
        Some(_) => Err(Problem::new(format!("\"{}\" takes one answer.", question.text), "Choose one.")),
        None => Ok(vec![typed.trim().to_owned()]),
    }
}

pub fn check(questions: &[Question], answers: &[Vec<String>]) -> Outcome<()> {
    if answers.len() != questions.len() {
        let cause = format!("It takes {} answers, and {} were given.", questions.len(), answers.len());
        return Err(Problem::new(cause, "Give one for each question, with quotes round those of several words."));
    }
    match questions.iter().zip(answers).find(|(_, answer)| answer.iter().all(|words| words.trim().is_empty())) {
        Some((question, _)) => Err(Problem::new(
            format!("The answer to \"{}\" is empty.", question.text),
            "Give one, or skip the questions.",
        )),
        None => Ok(()),
    }
}

/// The answers as a message.
pub fn in_words(questions: &[Question], answers: &[Vec<String>]) -> String {
    let line = |(question, answer): (&Question, &Vec<String>)| match questions.len() {
        1 => answer.join(", "),
        _ => format!("{} {}", question.text, answer.join(", ")),
    };
    questions.iter().zip(answers).map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use tandem_protocol::Choice;

    use super::*;

    fn question(labels: &[&str], multiple: bool) -> Question {
        let options = labels.iter().map(|label| Choice { label: (*label).into(), ..Choice::default() });
        Question { text: "Which?".into(), options: options.collect(), multiple }
    }

    #[test]
    fn a_label_outranks_a_number_and_the_rest_is_the_persons_own() {
        let several = question(&["2", "Red, dark", "Blue"], true);
        for (typed, expected) in [
            ("2", &["2"][..]),
            (" red, DARK.", &["Red, dark"]),
            ("3, 1", &["Blue", "2"]),
            ("blue, but paler", &["blue, but paler"]),
            ("8080", &["8080"]),
        ] {
            assert_eq!(read(&several, typed).unwrap(), expected);
        }
        assert!(read(&question(&["a", "b"], false), "a,b").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn an_answer_is_options_or_exactly_what_was_typed(typed in "[abé0-3 ,.]{0,8}") {
            let answer = read(&question(&["a", "b"], true), &typed).unwrap();
            prop_assert!(answer == [typed.trim()] || answer.iter().all(|label| label == "a" || label == "b"));
        }
    }
}
