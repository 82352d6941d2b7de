//! Word errors and ratios.

use std::ops::RangeInclusive;

use crate::Hearing;
use crate::corpus::Clip;

/// The lengths that the speed targets are set for.
const TIMED_SECONDS: RangeInclusive<f32> = 1.0..=10.0;
const MEDIAN_TARGET: f64 = 4.0;
const WORST_TARGET: f64 = 3.0;
const ERROR_POINTS_TARGET: f64 = 1.0;
const LEAST_WORDS: usize = 1000;

const NUMBERS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const SPELLINGS: [(&str, &str); 3] = [("mr", "mister"), ("ok", "okay"), ("behaviour", "behavior")];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Set {
    Sentences,
    Recordings,
    /// One-word commands
    Words,
}

impl Set {
    pub const ALL: [Self; 3] = [Self::Sentences, Self::Recordings, Self::Words];
}

pub struct Row {
    pub clip: Clip,
    pub tandem: Hearing,
    pub baseline: Hearing,
}

impl Row {
    pub fn print(&self) {
        let Self { clip, tandem, baseline } = self;
        let name = clip.file.file_name().unwrap_or_default().to_string_lossy();
        println!(
            "{name:24} {:4.1} s {:6} ms against {:6} ms {:5.1}x",
            clip.seconds,
            tandem.ms,
            baseline.ms,
            self.ratio()
        );
        if self.errors(tandem) + self.errors(baseline) > 0 {
            println!(
                "    said:     {}\n    Tandem:   {}\n    baseline: {}",
                clip.text,
                tandem.text,
                baseline.text.trim()
            );
        }
    }

    fn ratio(&self) -> f64 {
        self.baseline.ms as f64 / self.tandem.ms.max(1) as f64
    }

    /// The edit distance in words.
    fn errors(&self, hearing: &Hearing) -> usize {
        let heard = words(&hearing.text);
        let mut distances: Vec<usize> = (0..=heard.len()).collect();
        for said in words(&self.clip.text) {
            let above = distances.clone();
            distances[0] += 1;
            for (at, word) in heard.iter().enumerate() {
                distances[at + 1] =
                    (above[at] + usize::from(*word != said)).min(above[at + 1] + 1).min(distances[at] + 1);
            }
        }
        distances[heard.len()]
    }
}

/// The one normalisation, for what was said and for both transcripts.
fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let spelled = |word: &str| {
        let number = word.parse().ok().and_then(|number: usize| NUMBERS.get(number));
        let spelling = SPELLINGS.iter().find(|(variant, _)| *variant == word).map(|(_, spelling)| spelling);
        number.or(spelling).map_or(word, |spelling| spelling).to_owned()
    };
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(spelled).collect()
}

struct Totals {
    clips: usize,
    words: usize,
    errors: usize,
    baseline_errors: usize,
    median_ms: f64,
    baseline_median_ms: f64,
    median_ratio: f64,
    worst_ratio: f64,
}

impl Totals {
    fn of(rows: &[Row], include: impl Fn(&Clip) -> bool) -> Option<Self> {
        let rows: Vec<&Row> = rows.iter().filter(|row| include(&row.clip)).collect();
        let median = |value: fn(&Row) -> f64| {
            let mut values: Vec<f64> = rows.iter().map(|row| value(row)).collect();
            values.sort_by(f64::total_cmp);
            (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
        };
        Some(Self {
            worst_ratio: rows.iter().map(|row| row.ratio()).reduce(f64::min)?,
            clips: rows.len(),
            words: rows.iter().map(|row| words(&row.clip.text).len()).sum(),
            errors: rows.iter().map(|row| row.errors(&row.tandem)).sum(),
            baseline_errors: rows.iter().map(|row| row.errors(&row.baseline)).sum(),
            median_ms: median(|row| row.tandem.ms as f64),
            baseline_median_ms: median(|row| row.baseline.ms as f64),
            median_ratio: median(Row::ratio),
        })
    }

    fn percent(&self, errors: usize) -> f64 {
        100.0 * errors as f64 / self.words as f64
    }

    fn print(&self, name: &str) {
        let Self { clips, words, errors, baseline_errors, median_ms, baseline_median_ms, median_ratio, worst_ratio } =
            self;
        let (rate, baseline_rate) = (self.percent(*errors), self.percent(*baseline_errors));
        println!(
            "| {name} | {clips} | {words} | {median_ms:.0} | {baseline_median_ms:.0} | {median_ratio:.1}x | {worst_ratio:.1}x \
             | {errors} ({rate:.1}%) | {baseline_errors} ({baseline_rate:.1}%) |"
        );
    }
}

pub fn print_summary(rows: &[Row]) {
    println!(
        "| Set | Clips | Words | Median ms | Baseline ms | Median ratio | Worst ratio | Word errors | Baseline errors |"
    );
    println!("{}|", "|---".repeat(9));
    for set in Set::ALL {
        Totals::of(rows, |clip| clip.set == set).inspect(|totals| totals.print(&format!("{set:?}")));
    }
    let target = |met: bool, what: String| println!("{} {what}", if met { "met:   " } else { "MISSED:" });
    if let Some(all) = Totals::of(rows, |clip| clip.set != Set::Words && TIMED_SECONDS.contains(&clip.seconds)) {
        all.print("All of 1 to 10 s, less Words");
        let gap = all.percent(all.errors) - all.percent(all.baseline_errors);
        println!();
        target(
            all.median_ratio >= MEDIAN_TARGET,
            format!("{:.2}x at the median, of {MEDIAN_TARGET}x", all.median_ratio),
        );
        target(all.worst_ratio >= WORST_TARGET, format!("{:.2}x at worst, of {WORST_TARGET}x", all.worst_ratio));
        target(
            gap <= ERROR_POINTS_TARGET,
            format!("{gap:+.2} points of word error, of at most +{ERROR_POINTS_TARGET}"),
        );
        target(all.words >= LEAST_WORDS, format!("{} words measured, of at least {LEAST_WORDS}", all.words));
    }
    if let Some(Totals { errors, baseline_errors, .. }) = Totals::of(rows, |clip| clip.set == Set::Words) {
        target(errors <= baseline_errors, format!("{errors} errors in one-word commands, against {baseline_errors}"));
    }
}
