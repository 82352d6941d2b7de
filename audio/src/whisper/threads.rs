//! How many threads Whisper gets. ggml's threads spin while they wait for each other, so one that has to share its
//! core holds up the rest, hundreds of times a token. Coding agents keep cores busy.

use std::time::Duration;

use nix::libc;

const LOOKS: usize = 4;
const BETWEEN_LOOKS: Duration = Duration::from_millis(3);

/// The threads of a final pass on an idle machine. Past four, half the CPUs are likely hyperthreads or efficiency cores.
pub fn threads() -> usize {
    let cpus = std::thread::available_parallelism().map_or(1, usize::from);
    cpus.min((cpus / 2).clamp(4, 8))
}

/// As many of `wanted` as can have a CPU to themselves for the next token.
pub fn for_decoder(wanted: usize) -> usize {
    free_now().map_or(wanted, |free| free.clamp(1, wanted))
}

/// The encoder keeps its threads for long, so it looks past the hub's moment of work. Its steps are also long enough
/// to bear one other thread, which is often a live pass about to end.
pub fn for_encoder(wanted: usize) -> usize {
    let mut most = 1;
    for _ in 0..LOOKS {
        most = most.max(free_now().map_or(wanted, |free| free + 1));
        if most >= wanted {
            return wanted;
        }
        std::thread::sleep(BETWEEN_LOOKS);
    }
    most
}

/// None where the system does not say.
fn free_now() -> Option<usize> {
    // The load is the whole machine's, even inside a container, so the CPUs must be too.
    // SAFETY: `sysconf` has no preconditions.
    let cpus = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) };
    free_cpus(&std::fs::read_to_string("/proc/loadavg").ok()?, cpus.try_into().ok()?)
}

fn free_cpus(load: &str, cpus: usize) -> Option<usize> {
    let (running, _all) = load.split(' ').nth(3)?.split_once('/')?;
    let others = running.parse::<usize>().ok()?.saturating_sub(1);
    Some(cpus.saturating_sub(others))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_other_running_thread_takes_a_cpu() {
        let loads = ["0.50 0.40 0.30 1/210 99\n", "3.10 2.00 1.00 4/210 99\n", "9.00 9.00 9.00 12/210 99\n", ""];
        assert_eq!(loads.map(|load| free_cpus(load, 4)), [Some(4), Some(1), Some(0), None]);
    }
}
