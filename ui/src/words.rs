//! Numbers, times and paths, as the window writes them.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tandem_protocol::{Folder, Profile, Trust};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

pub fn bytes(count: u64) -> String {
    let decimals = usize::from(count >= 1_000_000_000);
    format!("{:.decimals$}", bytesize::ByteSize(count).display().si())
}

pub fn tokens(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..999_500 => format!("{}k", (count + 500) / 1000),
        _ => format!("{}M", ((count + 50_000) / 100_000) as f64 / 10.0),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn effort(level: &str) -> String {
    if level == "xhigh" { "Extra high".into() } else { capitalised(level) }
}

/// What to call an agent within a sentence. An imported one's name is often a sentence itself.
pub fn address(profile: &Profile) -> String {
    let is_name = profile.name.chars().count() <= 24 && profile.name.split_whitespace().count() <= 2;
    if is_name { profile.name.clone() } else { profile.provider.to_string() }
}

pub fn short_path(path: &Path) -> String {
    match dirs::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(inside) => format!("~/{}", inside.display()),
        None => path.display().to_string(),
    }
}

pub fn folder_name(path: &Path) -> String {
    Folder::at(path, Trust::Undecided).name
}

/// In its two largest units.
pub fn span(seconds: i64) -> String {
    let units = [(seconds / DAY, "d"), (seconds % DAY / HOUR, "h"), (seconds % HOUR / MINUTE, "min")];
    let largest = units.into_iter().skip_while(|(count, _)| *count <= 0).take(2).filter(|(count, _)| *count > 0);
    let parts: Vec<_> = largest.map(|(count, unit)| format!("{count} {unit}")).collect();
    if parts.is_empty() { format!("{} s", seconds.max(0)) } else { parts.join(" ") }
}

pub fn age(then: Timestamp) -> String {
    match Timestamp::now().as_second() - then.as_second() {
        ..MINUTE => "just now".into(),
        seconds @ MINUTE..HOUR => format!("{} min ago", seconds / MINUTE),
        seconds @ HOUR..DAY => format!("{} h ago", seconds / HOUR),
        seconds if seconds < 30 * DAY => format!("{} d ago", seconds / DAY),
        _ => then.to_zoned_datetime(TimeZone::system()).strftime("%-d %b %Y").to_string(),
    }
}

/// A time to come, with as much of its date as it takes.
pub fn clock(when: Timestamp) -> String {
    let format = match seconds_until(when) {
        seconds if seconds < 12 * HOUR => "%H:%M",
        seconds if seconds < 6 * DAY => "%a %H:%M",
        _ => "%-d %b %H:%M",
    };
    when.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

pub fn seconds_until(when: Timestamp) -> i64 {
    when.as_second() - Timestamp::now().as_second()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_and_counts_keep_to_what_matters() {
        let spans = [-5, 45, 300, HOUR, 2 * HOUR + 14 * MINUTE, 3 * DAY + 9 * MINUTE].map(span);
        assert_eq!(spans, ["0 s", "45 s", "5 min", "1 h", "2 h 14 min", "3 d"]);
        assert_eq!([999, 12_400, 999_600, 1_250_000].map(tokens), ["999", "12k", "1M", "1.3M"]);
    }
}
