FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/ledgerbell && install -d -o node -g node -m 700 /data

ARG BUILD_COMMIT=unknown
ENV NODE_ENV=production PORT=3001 DATA_DIR=/data BUILD_COMMIT=$BUILD_COMMIT
USER node
VOLUME /data
EXPOSE 3001
HEALTHCHECK --start-period=60s CMD ["node", "-e", \
  "fetch(`http://127.0.0.1:${process.env.PORT}/api/v1/health/ready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["ledgerbell"]
CMD ["serve"]
