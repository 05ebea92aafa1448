# A lab server in containers. Put POSTGRES_PASSWORD, and NORMSMITH_URL if there is a proxy, in .env beside this file.
name: normsmith

x-normsmith: &normsmith
  build: .
  init: true
  restart: unless-stopped
  environment:
    NORMSMITH_URL: ${NORMSMITH_URL:-}
    # A proxy on the host reaches the container from Docker's own networks.
    NORMSMITH_PROXIES: 172.16.0.0/12,192.168.0.0/16
    DATABASE_URL: postgres://normsmith@postgres/normsmith
    PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
    - cache:/cache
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
  postgres:
