const noInput = () => ({});

/** Every creator's first billing event is the opening of a mandate. */
const ofMandate = ({ merchant }) => ({ params: { id: merchant.event.data.id } });

export const mandateExamples = {
  "POST /v1/mandates": () => ({
    body: {
      amountRaw: "50000000",
      interval: "month",
      maxCharges: 12,
      endsAt: "2100-01-01T00:00:00Z",
      description: "A plan",
      metadata: { customer: "17" },
      successUrl: "https://example.com/thanks",
      cancelUrl: "https://example.com/cart",
    },
  }),
  "GET /v1/mandates": noInput,
  "GET /v1/mandates/:id": ofMandate,
  "POST /v1/mandates/:id/cancel": ofMandate,
  "GET /v1/charges": noInput,
  "GET /v1/analytics/members": noInput,
  "GET /v1/memberships": noInput,
  "GET /v1/memberships/:address": ({ wallet }) => ({
    params: { address: wallet.address },
    isPublic: true,
  }),
  "GET /v1/membership_terms": () => ({ isPublic: true }),
  "GET /v1/checkout/:id": (creator) => ({ ...ofMandate(creator), isPublic: true }),
};
