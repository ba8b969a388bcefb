import { useState } from "react";
import { useLocation } from "wouter";
import { count } from "../../../src/platform/words.ts";
import { api } from "../../api/client.ts";
import type { Me } from "../../api/me.ts";
import { forgetSession } from "../../api/session.ts";
import { config } from "../../app/config.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Confirm } from "../../ui/confirm.tsx";
import { Field } from "../../ui/field.tsx";
import { slugIn } from "../../ui/slug-field.tsx";

export function Deletion({ me: { slug, claimedAt } }: { me: Me }) {
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState<string>();

  async function erase() {
    await api.DELETE("/api/v1/creators/me");
    navigate("/");
    forgetSession();
  }

  return (
    <Card
      title="Delete your account"
      lead="This removes your name, page, history, members, webhooks and keys for good. Your jar and your money are on the network, and stay yours."
    >
      <div className="row">
        <Button variant="danger" onClick={() => setTyped("")}>
          Delete account
        </Button>
      </div>
      {typed !== undefined && (
        <Confirm
          title="Delete your account?"
          action="Delete for good"
          disabled={slugIn(typed) !== slug}
          onConfirm={erase}
          onClose={() => setTyped(undefined)}
        >
          <p>
            This cannot be undone. Export your tips first. Members’ schedules stay on the network
            until you or they remove them.
          </p>
          {claimedAt && (
            <p>
              <strong>You lose the name @{slug}</strong>, with its link and QR code.
              {config.nameHoldDays > 0 &&
                ` Nobody can claim it for ${count(config.nameHoldDays, "day")}, not even you.`}
            </p>
          )}
          <Field
            label={`Type ${slug} to confirm`}
            autoCapitalize="none"
            autoComplete="off"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </Confirm>
      )}
    </Card>
  );
}
