const SLICE_MS = 6;
/** A task returns true to be run again. */
const tasks = new Set<() => unknown>();
let isScheduled = false;

/** Queues a low-priority `task`. Tasks run in time slices of `SLICE_MS` to keep the page responsive. */
export function scheduleTask(task: () => unknown): void {
  tasks.add(task);
  scheduleSlice();
}

function scheduleSlice(): void {
  if (isScheduled) return;
  isScheduled = true;
  setTimeout(runSlice);
}

function runSlice(): void {
  const deadline = performance.now() + SLICE_MS;
  isScheduled = false;
  try {
    for (const task of tasks) {
      tasks.delete(task);
      if (task() === true) tasks.add(task);
      if (performance.now() > deadline) break;
    }
  } finally {
    if (tasks.size) scheduleSlice();
  }
}
