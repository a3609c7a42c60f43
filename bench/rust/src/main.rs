//! `rust-peers WORK THREADS CALLS` prints how many calls a second a Rust crate answers. It measures
//! as ../calls.hpp does.

use std::{env, error::Error, sync::Barrier, thread, time::Instant};

use ferroid::{
    define_snowflake_id,
    generator::AtomicSnowflakeGenerator,
    time::{MonotonicClock, TWITTER_EPOCH},
};
use uuid::Uuid;

define_snowflake_id!(
    /// The fields of the layout that firn is given.
    RoomyId, u64,
    reserved: 1,
    timestamp: 41,
    machine_id: 0,
    sequence: 22
);

fn calls_a_second<T>(threads: usize, calls: usize, next: impl Fn() -> T + Sync) -> f64
where
    T: Copy + Ord + Send,
{
    let mut values = vec![next(); threads * calls];
    let cores = core_affinity::get_core_ids().expect("the cores are known");
    let together = Barrier::new(threads);
    let spans: Vec<(Instant, Instant)> = thread::scope(|scope| {
        let (together, next) = (&together, &next);
        let workers: Vec<_> = (values.chunks_mut(calls).zip(cores.iter().cycle()))
            .map(|(own, &core)| {
                scope.spawn(move || {
                    assert!(core_affinity::set_for_current(core));
                    together.wait();
                    let start = Instant::now();
                    own.fill_with(next);
                    (start, Instant::now())
                })
            })
            .collect();
        workers.into_iter().map(|w| w.join().unwrap()).collect()
    });
    let start = spans.iter().map(|span| span.0).min().unwrap();
    let end = spans.iter().map(|span| span.1).max().unwrap();

    values.sort();
    assert!(values.is_sorted_by(|a, b| a < b), "a value repeated");
    values.len() as f64 / (end - start).as_secs_f64()
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [work, threads, calls] = arguments.as_slice() else {
        return Err("usage: rust-peers ferroid|uuid7|uuid4 THREADS CALLS".into());
    };
    let (threads, calls) = (threads.parse()?, calls.parse()?);
    let rate = match work.as_str() {
        "ferroid" => {
            let clock: MonotonicClock = MonotonicClock::with_epoch(TWITTER_EPOCH);
            let generator = AtomicSnowflakeGenerator::<RoomyId, _>::new(0, clock);
            calls_a_second(threads, calls, || {
                generator.next_id(|_| std::hint::spin_loop()).to_raw()
            })
        }
        "uuid7" => calls_a_second(threads, calls, Uuid::now_v7),
        "uuid4" => calls_a_second(threads, calls, Uuid::new_v4),
        _ => return Err(format!("there is no work named {work}").into()),
    };
    println!("{rate}");
    Ok(())
}
