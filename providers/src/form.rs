//! An MCP server's form, as a question for each field.

use serde_json::{Map, Value};
use tandem_protocol::{Choice, Question};

use crate::dialect::Loose;

/// What leaves out a field that is not required.
const SKIP: &str = "-";

struct Field<'a> {
    name: &'a str,
    schema: &'a Value,
    required: bool,
}

/// `None` if there is no form, or it has a field that words cannot fill.
pub fn questions(request: &Value) -> Option<Vec<Question>> {
    let is_plain = |field: &Field| matches!(field.kind(), "string" | "number" | "integer" | "boolean" | "array");
    request["requestedSchema"].as_object()?;
    let mut questions: Vec<_> =
        fields(request).map(|field| is_plain(&field).then(|| field.question())).collect::<Option<_>>()?;
    if let Some(first) = questions.first_mut() {
        first.text = format!("{} asks: {}\n{}", request["serverName"].text(), request["message"].text(), first.text);
    }
    Some(questions)
}

/// The filled form, or else the questions again with word of the answer that did not fit.
pub fn content(request: &Value, answers: &[Vec<String>]) -> Result<Map<String, Value>, Vec<Question>> {
    let mut content = Map::new();
    for (at, (field, answer)) in fields(request).zip(answers).enumerate() {
        if !field.required && answer.iter().all(|words| ["", SKIP].contains(&words.trim())) {
            continue;
        }
        let Some(value) = field.value(answer) else {
            let mut again = questions(request).unwrap_or_default();
            again[at].text += &format!("\n\"{}\" does not fit here.", answer.join(", "));
            return Err(again);
        };
        content.insert(field.name.to_owned(), value);
    }
    Ok(content)
}

fn fields(request: &Value) -> impl Iterator<Item = Field<'_>> {
    let form = &request["requestedSchema"];
    let is_required = |name: &str| form["required"].list().iter().any(|required| required == name);
    let properties = form["properties"].as_object().into_iter().flatten();
    properties.map(move |(name, schema)| Field { name, schema, required: is_required(name) })
}

impl Field<'_> {
    fn kind(&self) -> &str {
        self.schema["type"].text()
    }

    /// Each one's label and value.
    fn options(&self) -> Vec<(&str, Value)> {
        let one = if self.kind() == "array" { &self.schema["items"] } else { self.schema };
        if self.kind() == "boolean" {
            return vec![("Yes", true.into()), ("No", false.into())];
        }
        let plain = one["enum"].list().iter().enumerate().map(|(at, value)| (&one["enumNames"][at], value));
        let titled = one["oneOf"].list().iter().chain(one["anyOf"].list()).map(|it| (&it["title"], &it["const"]));
        plain.chain(titled).map(|(label, value)| (label.as_str().unwrap_or(value.text()), value.clone())).collect()
    }

    fn question(&self) -> Question {
        let mut text = self.schema["title"].as_str().unwrap_or(self.name).to_owned();
        text.extend(self.schema["description"].as_str().map(|description| format!(": {description}")));
        text += match self.kind() {
            "integer" => " (a whole number)",
            "number" => " (a number)",
            _ => "",
        };
        text.extend((!self.required).then(|| format!(" ({SKIP} leaves it out)")));
        let choice = |(label, _): (&str, Value)| Choice { label: label.to_owned(), ..Choice::default() };
        Question { text, options: self.options().into_iter().map(choice).collect(), multiple: self.kind() == "array" }
    }

    fn value(&self, answer: &[String]) -> Option<Value> {
        let options = self.options();
        let one = |words: &str| match self.kind() {
            _ if !options.is_empty() => {
                let exact = options.iter().find(|(label, _)| *label == words);
                let chosen =
                    exact.or_else(|| options.iter().find(|(label, _)| label.eq_ignore_ascii_case(words.trim())));
                chosen.map(|(_, value)| value.clone())
            }
            "integer" => words.trim().parse::<i64>().ok().map(Value::from),
            "number" => words.trim().parse::<serde_json::Number>().ok().map(Value::from),
            _ => Some(words.into()),
        };
        if self.kind() == "array" { answer.iter().map(|words| one(words)).collect() } else { one(&answer.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn answers_take_the_types_of_their_fields_or_are_asked_for_again() {
        let properties = json!({
            "a": {"type": "array", "items": {"anyOf": [{"const": "r", "title": "Red"}, {"const": "g", "title": "Green"}]}},
            "b": {"type": "boolean"},
            "c": {"type": "number"},
            "d": {"type": "string"},
        });
        let request = json!({"requestedSchema": {"properties": properties, "required": ["c"]}});
        let answers =
            |c: &str| [vec!["Red".into(), "green".into()], vec!["no".into()], vec![c.into()], vec![SKIP.into()]];
        let filled = content(&request, &answers("2.5")).unwrap();
        assert_eq!(Value::from(filled), json!({"a": ["r", "g"], "b": false, "c": 2.5}));
        assert_eq!(content(&request, &answers("NaN")).unwrap_err()[2].text, "c (a number)\n\"NaN\" does not fit here.");
    }
}
