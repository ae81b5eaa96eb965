# Put POSTGRES_PASSWORD and PUBLIC_URL in deploy/.env, then in this folder:
#   docker compose up --detach && docker compose logs web    # shows the set-up link
#   docker compose --profile verify up --detach              # also runs reproducers
name: crash-triage

x-database: &database
  DATABASE_URL: postgresql://triage@postgres/triage
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose one, such as the output of openssl rand -hex 24}

x-process: &process
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped
  init: true
  stop_grace_period: 35s # Running jobs get 20 s to finish.
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-bot: &bot
  <<: *process
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    target: bot
  security_opt: [no-new-privileges:true]
  environment:
    <<: *database
    PUBLIC_URL: ${PUBLIC_URL:?the address at which GitHub reaches your proxy}
    ALLOWED_OWNERS:
    GITHUB_API_URL:
    HTTPS_PROXY:
    NO_PROXY:
    # Only for an App that already exists. The one-click set-up saves these in the volume.
    GITHUB_APP_ID:
    GITHUB_PRIVATE_KEY:
    GITHUB_WEBHOOK_SECRET:
    GITHUB_CLIENT_ID:
    GITHUB_CLIENT_SECRET:
  volumes: [data:/data]
  networks: [default, database]

services:
  web:
    <<: *bot
    command: [serve, --no-worker]
    ports: ["127.0.0.1:${PORT:-8080}:8080"] # For a proxy on this machine, which adds TLS.
    healthcheck:
      test: [CMD, env, "no_proxy=*", python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz', timeout=5)"]

  worker:
    <<: *bot
    command: [worker]

  # It runs strangers' input, so it has neither the App's key, nor the volume that holds it, nor a route out.
  verifier:
    <<: *process
    profiles: [verify]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: compilers
      args: [RELEASES] # As for `toolchains add`. To change them, set it in deploy/.env and build again.
    command: [worker, --verify-only]
    environment: *database
    networks: [database]
    # Docker's defaults forbid the user namespace, the mounts and the fresh /proc that the sandbox is made of.
    security_opt: [no-new-privileges:true, seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    mem_limit: 6g
    pids_limit: 1024

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: triage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one, such as the output of openssl rand -hex 24}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [database]
    healthcheck:
      # Over TCP, since the server that first fills the volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=triage]
      interval: 5s
      retries: 12

networks:
  database:
    internal: true

volumes:
  data:
  postgres:
