import { Card } from "../ui/card.tsx";
import { Badge, Loaded, Notice, useFailure } from "../ui/states.tsx";
import styles from "./admin.module.css";
import { useChecks } from "./operator.ts";

const TONES = { ok: "good", warning: "warning", fault: "bad" } as const;
const LABELS = { warning: "Needs attention", fault: "Failing" };

/** The level of one check, or without a name, of all. */
export function CheckBadge({ name, whenOk = "Working" }: { name?: string; whenOk?: string }) {
  const query = useChecks();
  // The last answer stays in view, but must not pass for good news.
  if (useFailure(query)) return <Badge tone="bad">No answer</Badge>;
  if (!query.data) return null;
  const { status, checks } = query.data;
  const level = name === undefined ? status : checks.find((check) => check.name === name)?.level;
  if (!level) return <Badge>Not set up</Badge>;
  return <Badge tone={TONES[level]}>{level === "ok" ? whenOk : LABELS[level]}</Badge>;
}

export function Checks() {
  return (
    <Card title="Health" actions={<CheckBadge whenOk="Everything works" />}>
      <Loaded query={useChecks()}>
        {({ checks }) => {
          const problems = (["fault", "warning"] as const).flatMap((level) =>
            checks.flatMap(({ title, findings }) =>
              findings.filter((each) => each.level === level).map((each) => ({ title, ...each })),
            ),
          );
          const passed = checks.filter(({ level }) => level === "ok").map(({ title }) => title);
          return (
            <>
              {problems.map(({ title, level, text, fix = "" }) => (
                <Notice key={title + text} tone={TONES[level]}>
                  <strong>{title}:</strong> {text}
                  <div className={styles.fix}>
                    <WithCommands text={fix} />
                  </div>
                </Notice>
              ))}
              {passed.length > 0 && <p className="muted">No problem found: {passed.join(", ")}.</p>}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

/** A finding puts commands between backticks. */
function WithCommands({ text }: { text: string }) {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
