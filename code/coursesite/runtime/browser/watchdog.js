/** Counts ticks rather than time, so that it does not run while Python keeps the worker busy. */
export function watchdog(seconds, onSilence) {
  let ticks = 0;
  const timer = setInterval(() => ++ticks > seconds && onSilence(), 1000);
  return { feed: () => (ticks = 0), stop: () => clearInterval(timer) };
}
