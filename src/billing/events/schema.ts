/** The indexes are partial, so a tip writes to none of them. */
export const billingEventsSchema = `
  create index billing_events_by_id on events (id) where product = 'billing';
  create index billing_events_by_merchant on events (recipient, seq) where product = 'billing';
  create index billing_events_by_type on events (recipient, type, seq) where product = 'billing'`;
