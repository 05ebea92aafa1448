# A lab server in containers. Put POSTGRES_PASSWORD, and any setting that is named below, in .env beside this file.
name: normsmith

x-normsmith: &normsmith
  build:
    context: .
    args:
      NORMSMITH_TORCH_INDEX:
  init: true
  restart: unless-stopped
  environment:
    # A name without a value is passed on if it is set.
    NORMSMITH_URL:
    NORMSMITH_HOSTS:
    NORMSMITH_DOWNLOAD_TIMEOUT:
    NORMSMITH_CONDA_CHANNEL:
    NORMSMITH_JOB_SILENCE:
    NORMSMITH_WORKER_START_METHOD:
    NORMSMITH_LLM_KEY:
    NORMSMITH_SECRET_KEY:
    NORMSMITH_TIME_ZONE:
    NORMSMITH_DEBUG:
    HF_ENDPOINT:
    HF_TOKEN:
    HTTPS_PROXY:
    NO_PROXY:
    # A proxy on the host reaches the container from Docker's own networks.
    NORMSMITH_PROXIES: ${NORMSMITH_PROXIES:-172.16.0.0/12,192.168.0.0/16}
    DATABASE_URL: postgres://normsmith@postgres/normsmith
    PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
    - cache:/cache
    - backups:/backups
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *normsmith
    command: [web, --host=0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *normsmith
    command: [worker]
    # Raters' requests go before training.
    cpu_shares: 100
    # The name under which it reaches a language model on the host.
    extra_hosts: ["host.docker.internal:host-gateway"]

  # At 03:00 UTC, one file for each day of the week.
  backup:
    <<: *normsmith
    entrypoint: [sh, -c]
    command:
      - |
        while sleep $$((86400 - ($$(date +%s) - 3 * 3600) % 86400)); do
          normsmith backup --output "/backups/$$(date +%a).zip"
        done
    cpu_shares: 100

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: normsmith
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=normsmith]
      interval: 3s
      retries: 20

  # It holds nothing that the database does not, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  data:
  cache:
  backups:
  postgres:
