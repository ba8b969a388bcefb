import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client.ts";
import { fieldError } from "../api/error.ts";
import { meQuery } from "../api/me.ts";
import { queries, refresh } from "../api/queries.ts";
import { config } from "../app/config.ts";
import { pause } from "../app/pause.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Field, Form, TextArea } from "../ui/field.tsx";
import { SlugField, slugIn } from "../ui/slug-field.tsx";
import { ErrorNotice } from "../ui/states.tsx";

const WELL_FORMED = /^[a-z0-9_-]{3,32}$/;
const RULE = "Use 3 to 32 letters, digits, _ or -.";
const TYPING_PAUSE_MS = 300;

export function Claim() {
  const [typed, setTyped] = useState("");
  const [displayName, setDisplayName] = useState("");
  const [bio, setBio] = useState("");
  const [wasTried, setTried] = useState(false);
  const slug = slugIn(typed);
  const isWellFormed = WELL_FORMED.test(slug);

  const { data: isFree } = useQuery({
    queryKey: ["slug", slug],
    enabled: isWellFormed,
    async queryFn({ signal }) {
      // The next key press aborts this, so only a pause in typing reaches the server.
      await pause(TYPING_PAUSE_MS);
      const call = api.GET("/api/v1/creators/check/{slug}", { params: { path: { slug } }, signal });
      return (await answer(call)).available;
    },
  });
  const claiming = useMutation({
    mutationFn: () =>
      answer(api.POST("/api/v1/creators/claim", { body: { slug, displayName, bio } })),
    onSuccess: ({ creator }) => queries.setQueryData(meQuery.queryKey, creator),
    // The claim may have gone through, with only its answer lost.
    onError: () => void refresh("me", "slug"),
  });

  function submit() {
    setTried(true);
    if (isWellFormed && isFree !== false) claiming.mutate();
  }

  const malformed = wasTried && !isWellFormed ? RULE : undefined;
  return (
    <Card title="Choose your name" lead="It becomes your link, and the name of your tip jar.">
      <Form onSubmit={submit}>
        <SlugField
          label="Username"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          hint={isFree ? `${new URL(config.appUrl).host}/${slug} is free.` : RULE}
          error={isFree === false ? `@${slug} is not available. Try another.` : malformed}
        />
        <Field
          label="Display name (optional)"
          maxLength={80}
          autoComplete="name"
          value={displayName}
          onChange={(event) => setDisplayName(event.target.value)}
          error={fieldError(claiming.error, "displayName")}
        />
        <TextArea
          label="About you (optional)"
          maxLength={300}
          placeholder="What do you make?"
          value={bio}
          onChange={(event) => setBio(event.target.value)}
          error={fieldError(claiming.error, "bio")}
        />
        <ErrorNotice error={claiming.error} />
        <Button type="submit" variant="primary" size="large" busy={claiming.isPending}>
          Claim this name
        </Button>
      </Form>
    </Card>
  );
}
