import type { Job } from "../../platform/loop.ts";

export class PlaceholderPruner implements Job {
  readonly name = "placeholder pruner";
  constructor(parts: object) {}
  async runOnce(): Promise<number> {
    return 60_000;
  }
}
