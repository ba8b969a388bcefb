import { ButtonLink } from "../ui/button.tsx";
import { Page } from "./page.tsx";

export function NotFound() {
  return (
    <Page title="Page not found" width="narrow" lead="Check the link. The page may have moved.">
      <p>
        <ButtonLink href="/">Go to the home page</ButtonLink>
      </p>
    </Page>
  );
}
