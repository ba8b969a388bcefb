import { Page } from "../app/page.tsx";

export default function CheckoutPage() {
  return <Page title="Checkout" />;
}
