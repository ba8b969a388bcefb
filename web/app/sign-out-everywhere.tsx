import { api } from "../api/client.ts";
import { forgetSession } from "../api/session.ts";
import { Card } from "../ui/card.tsx";
import { ConfirmButton } from "../ui/confirm.tsx";

export function SignOutEverywhere() {
  async function endSessions() {
    await api.POST("/api/v1/auth/logout", { body: { everywhere: true } });
    forgetSession();
  }

  return (
    <Card
      title="Your devices"
      lead="Lost a device, or stayed signed in on a shared one? Sign this wallet out on all of them."
    >
      <div className="row">
        <ConfirmButton
          label="Sign out everywhere"
          title="Sign out everywhere?"
          action="Sign out"
          variant="primary"
          onConfirm={endSessions}
        >
          <p>Every device is signed out, this one too. Your API keys and webhooks keep working.</p>
        </ConfirmButton>
      </div>
    </Card>
  );
}
