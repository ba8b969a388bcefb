#!/usr/bin/env node
import { Command, Option } from "commander";
import { OperatorError } from "../platform/operator-error.ts";
import { version } from "../platform/version.ts";
import type { Role } from "./app.ts";
import { readEnvironment } from "./environment.ts";

// Each command loads its own code, so that one does not wait for the libraries of the others.
const program = new Command("ledgerbell")
  .description("Follows Soroban contracts, keeps exact books, and tells people what happened.")
  .version(version);

program
  .command("serve")
  .description("run the API and the background work")
  .addOption(new Option("--role <role>", "run only one of the two").choices(["api", "worker"]))
  .action(async ({ role = "all" }: { role?: Role }) => {
    await (await import("./serve.ts")).serve(readEnvironment(), role);
  });

program
  .command("sandbox")
  .description("run against a local chain, with a demo creator and an inbox")
  .option("--replay <files...>", "play saved getEvents results, report, and exit")
  .action(async (options: { replay?: string[] }) => {
    await (await import("./sandbox.ts")).sandbox(readEnvironment(), options);
  });

program
  .command("migrate")
  .description("bring the database up to date, as a start does, and exit")
  .action(async () => {
    await (await import("./migrate.ts")).migrate(readEnvironment());
  });

program
  .command("reindex")
  .description("read the chain again, announcing nothing twice")
  .option("--from <ledger>", "the ledger to read from")
  .option("--new-contract", "switch to the contract in the settings, and start new books")
  .action(async (options: { from?: string; newContract?: boolean }) => {
    await (await import("./reindex.ts")).reindex(readEnvironment(), options);
  });

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof OperatorError ? error.message : error);
  process.exitCode = 1;
}
