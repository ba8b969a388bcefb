import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { readableTime, shortAddress, tokenAmount } from "../platform/words.ts";
import type { DemoTip } from "./demo-tips.ts";
import { stepsOf, type Story } from "./invoice-stories.ts";
import { passTime } from "./passing-time.ts";
import type { DemoStage } from "./stage.ts";
import { quoted, show } from "./terminal.ts";

const INVOICE_STEP = 500;

/** Makes things happen on the chain, for the demo's own script and for the buttons of its page. */
export class Director {
  autoTips = true;
  readonly stage: DemoStage;
  readonly #stopping: AbortSignal;
  /** A jump in the middle of a story would expire its invoice. */
  readonly #inTurn = pLimit(1);

  constructor(stage: DemoStage, stopping: AbortSignal) {
    this.stage = stage;
    this.#stopping = stopping;
  }

  tip(tip: DemoTip): string {
    const hash = this.stage.splitter.tip(tip);
    this.#closeLedger();
    const { amount, from, jarId, message } = tip;
    show(
      "tip",
      `${tokenAmount(amount, "USDC")} from ${shortAddress(from)} to ${jarId}: ${quoted(message)}`,
    );
    return hash;
  }

  /** Takes an invoice through its life, and returns the steps. */
  playInvoice(story: Story, freelancer: string): Promise<string[]> {
    return this.#inTurn(async () => {
      const steps: string[] = [];
      for (const step of stepsOf(story, { ...this.stage, freelancer })) {
        if (this.#stopping.aborted) break;
        this.#closeLedger();
        if (step) {
          show("invoice", step);
          steps.push(step);
        }
        await sleep(INVOICE_STEP);
      }
      return steps;
    });
  }

  passTime(milliseconds: number): Promise<void> {
    return this.#inTurn(async () => {
      await passTime(this.stage, milliseconds, this.#stopping);
      show("time", `It is now ${readableTime(this.stage.chain.clock())}`);
    });
  }

  #closeLedger(): void {
    this.stage.chain.closeLedger();
    void this.stage.runJobs();
  }
}
