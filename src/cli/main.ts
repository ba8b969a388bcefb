#!/usr/bin/env node
import { Command, Option } from "commander";
import type { Role } from "../app/app.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { version } from "../platform/version.ts";
import { readEnvironment } from "./terminal/environment.ts";
import type { Output } from "./terminal/output.ts";

// Each command loads its own code, so that one does not wait for the libraries of the others.
const program = new Command("ledgerbell")
  .description("Follows Soroban contracts, keeps exact books, and tells people what happened.")
  .version(version);

program
  .command("serve")
  .description("run the API and the background work")
  .addOption(new Option("--role <role>", "run only one of the two").choices(["api", "worker"]))
  .action(async ({ role = "all" }: { role?: Role }) => {
    await (await import("./commands/serve.ts")).serve(readEnvironment(), role);
  });

program
  .command("sandbox")
  .description("run against a local chain, with a demo creator and an inbox")
  .option("--replay <files...>", "play saved getEvents results, report, and exit")
  .action(async (options: { replay?: string[] }) => {
    await (await import("./commands/sandbox.ts")).sandbox(readEnvironment(), options);
  });

program
  .command("doctor")
  .description(
    "check settings, data, chain and providers, changing nothing; exits with 3 on a fault",
  )
  .option("--json", "print JSON")
  .action(async (options: Output) => {
    process.exitCode = await (
      await import("./commands/doctor/doctor.ts")
    ).doctor(readEnvironment(), options);
  });

program
  .command("migrate")
  .description("bring the database up to date, as a start does, and exit")
  .action(async () => {
    await (await import("./commands/migrate.ts")).migrate(readEnvironment());
  });

program
  .command("reindex")
  .description("read the chain again, announcing nothing twice")
  .option("--from <ledger>", "the ledger to read from")
  .option("--new-contract", "switch to the contract in the settings, and start new books")
  .option("--accept-gaps", "give up on ledgers that no node has, so that unpaid orders can expire")
  .action(async (options: { from?: string; newContract?: boolean; acceptGaps?: boolean }) => {
    await (await import("./commands/reindex.ts")).reindex(readEnvironment(), options);
  });

const deliveries = program.command("deliveries").description("inspect the journal, and send again");

deliveries
  .command("summary")
  .description("count deliveries by status; exits with 3 if any has failed")
  .option("--json", "print JSON")
  .action(async (options: Output) => {
    process.exitCode = await (
      await import("./commands/deliveries.ts")
    ).summary(readEnvironment(), options);
  });

withFilters(deliveries.command("list"))
  .description("list the deliveries of one status")
  .requiredOption("--status <status>", "pending, delivered or failed")
  .option("--limit <count>", "how many, up to 1000 (default: 50)")
  .option("--cursor <cursor>", "go on from an earlier page")
  .option("--json", "print JSON")
  .action(async (options: Output) => {
    await (await import("./commands/deliveries.ts")).list(readEnvironment(), options);
  });

withFilters(deliveries.command("requeue [id]"))
  .description("send a failed delivery again, or all that match; exits with 2 if there is none")
  .option("--all", "every failed delivery")
  .requiredOption("--operator <name>", "your name, for the audit record")
  .option("--json", "print JSON")
  .action(async (id: string | undefined, options: Output & { operator: string }) => {
    const { requeue } = await import("./commands/deliveries.ts");
    process.exitCode = await requeue(readEnvironment(), id, options);
  });

deliveries
  .command("audit")
  .description("list who sent which deliveries again")
  .option("--limit <count>", "how many records, up to 100 (default: 20)")
  .option("--cursor <cursor>", "go on from an earlier page")
  .option("--json", "print JSON")
  .action(async (options: Output) => {
    await (await import("./commands/deliveries.ts")).audit(readEnvironment(), options);
  });

program
  .command("keys")
  .description("manage the encryption key")
  .command("rotate")
  .description("re-encrypt all under ENCRYPTION_KEY; exits with 3 if a value is unreadable")
  .option("--stopped", "with DATABASE_URL: declare that no server or worker is running")
  .option("--json", "print JSON")
  .action(async (options: Output & { stopped?: boolean }) => {
    process.exitCode = await (
      await import("./commands/keys.ts")
    ).rotate(readEnvironment(), options);
  });

program
  .command("import")
  .description("copy another service's data; exits with 3 if a part is missing or differs")
  .argument("<service>", "novatip or iln")
  .argument("<source>", "Novatip's database URL, or ILN's SQLite file; it is only read")
  .option("--preferences <url>", "iln: where its service runs, which alone has the preferences")
  .option("--no-preferences", "iln: its service has stopped, and has lost them")
  .action(async (service: string, source: string, options: { preferences?: string | false }) => {
    // No subcommands: their errors would quote an argument, which may be a URL with its password.
    if (service.toLowerCase() === "iln") {
      const { importIln } = await import("./commands/import-iln.ts");
      process.exitCode = await importIln(readEnvironment(), source, options);
    } else {
      const { importFrom } = await import("./commands/import.ts");
      process.exitCode = await importFrom(readEnvironment(), service, source);
    }
  });

program
  .command("backup <file>")
  .description("copy all data into one file, also while the server runs")
  .option("--force", "replace the file if it exists")
  .action(async (file: string, options: { force?: boolean }) => {
    await (await import("./commands/backup.ts")).backup(readEnvironment(), file, options);
  });

program
  .command("restore <file>")
  .description("fill an empty database, embedded or PostgreSQL, from a backup")
  .action(async (file: string) => {
    await (await import("./commands/restore.ts")).restore(readEnvironment(), file);
  });

function withFilters(command: Command): Command {
  return command
    .option("--reason <reason>", "only those that failed for this reason")
    .option("--channel <channel>", "only webhook, email or sms")
    .option("--product <product>", "only this product's, such as tips")
    .option(
      "--search <text>",
      "a name, an address, an id, an event type, or part of the last error",
    )
    .option("--since <time>", "only from this date or time on, such as 2027-01-31T09:30:00Z");
}

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof OperatorError ? error.message : error);
  process.exitCode = 1;
}
