# A team's server. Put POSTGRES_PASSWORD in a file .env beside this one, and run `docker compose up --detach --wait`.
# docs/deployment.md has the other settings.
name: geoanno

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-geoanno: &geoanno
  <<: *confined
  image: geoanno:0.1.0
  pull_policy: never
  user: geoanno
  init: true
  stop_grace_period: 20s
  volumes: ["workspace:/workspace"]
  environment:
    GEOANNO_WORKSPACE: /workspace
    GEOANNO_HOST: 0.0.0.0
    GEOANNO_URL: ${GEOANNO_URL:-localhost}
    GEOANNO_DASHBOARD_URL: ${GEOANNO_DASHBOARD_URL:-}
    GEOANNO_ALLOW_BACKEND: ${GEOANNO_ALLOW_BACKEND:-}
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
    GEOANNO_LABEL_STUDIO_HOST: label-studio
    GEOANNO_BACKEND_HOST: backend
    GEOANNO_DASHBOARD_HOST: dashboard
    GEOANNO_DATABASE_URL: postgresql://geoanno@postgres/geoanno
    GEOANNO_LABEL_STUDIO_DATABASE_URL: postgresql://geoanno@postgres/label_studio
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose one, and put it in .env}

x-patience: &patience
  interval: 15s
  timeout: 40s
  retries: 4
  start_period: 10m

services:
  postgres:
    <<: *confined
    image: postgres:15.14-bookworm
    user: postgres
    environment:
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    configs:
      - source: databases
        target: /docker-entrypoint-initdb.d/databases.sql
    healthcheck:
      <<: *patience
      # Over TCP, which it refuses until the databases have been made.
      test: [CMD, pg_isready, --host, 127.0.0.1]

  label-studio:
    <<: *geoanno
    build: .
    pull_policy: build
    command: [geoanno, serve, label-studio]
    ports: ["${GEOANNO_HOST:-127.0.0.1}:8080:8080"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test: [CMD, geoanno, serve, label-studio, --check]

  backend:
    <<: *geoanno
    command: [geoanno, serve, backend]
    depends_on:
      label-studio: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test: [CMD, geoanno, serve, backend, --check]

  dashboard:
    <<: *geoanno
    command: [geoanno, serve, dashboard]
    ports: ["${GEOANNO_HOST:-127.0.0.1}:8081:8081"]
    depends_on:
      backend: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test: [CMD, geoanno, serve, dashboard, --check]

configs:
  databases:
    # The password goes to an ordinary role. The superuser is left with none, and so only the container's own socket.
    content: |
      \getenv password POSTGRES_PASSWORD
      CREATE ROLE geoanno LOGIN PASSWORD :'password';
      CREATE DATABASE geoanno OWNER geoanno;
      CREATE DATABASE label_studio OWNER geoanno;
      ALTER ROLE postgres PASSWORD NULL;

volumes:
  postgres:
  workspace:
