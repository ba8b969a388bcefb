# Ledgerbell on PostgreSQL, with its settings from .env. See docs/installing.md.
services:
  ledgerbell:
    build: .
    env_file: .env
    environment:
      NODE_ENV: production
      HOST: 0.0.0.0
      PORT: "3001"
      # The port below is open to this host alone, so callers come through its proxy.
      TRUST_PROXY: ${TRUST_PROXY:-1}
      DATA_DIR: /data
      DATABASE_URL: postgres://ledgerbell:${POSTGRES_PASSWORD:?set it in .env}@postgres/ledgerbell
    ports:
      # For a proxy on this host, which adds TLS.
      - "127.0.0.1:3001:3001"
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    # Sends in flight finish first.
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: ledgerbell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first sets up the data listens on its socket alone.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=ledgerbell"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  postgres:
