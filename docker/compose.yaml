# See docs/deployment.md. The two passwords have no default: put them, and any TEXTSIFT_* settings, in docker/.env.
name: textsift

x-textsift: &textsift
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    TEXTSIFT_DATABASE_URL: postgresql://textsift:${POSTGRES_PASSWORD:?put one in docker/.env}@postgres:5432/textsift
    TEXTSIFT_BROKER_URL: redis://:${REDIS_PASSWORD:?put one in docker/.env}@redis:6379/0
    # The port is open to this machine alone, and Docker gives a proxy there an address that it chooses itself.
    TEXTSIFT_TRUSTED_PROXIES: ${TEXTSIFT_TRUSTED_PROXIES:-any}
  volumes: ["data:/data"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *textsift
  healthcheck:
    test: [CMD, textsift, health]
    interval: 60s
    timeout: 20s
    start_period: 60s

services:
  web:
    <<: *textsift
    command: [textsift, serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=15)"]
      interval: 30s
      timeout: 20s
      start_period: 60s

  worker:
    <<: *worker
    command: [textsift, worker, --workers, "${WORKERS:-2}", --trainers, "0"]

  trainer:
    <<: *worker
    command: [textsift, worker, --workers, "0", --trainers, "1"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200, -c, shared_buffers=256MB]
    shm_size: 512m
    environment:
      POSTGRES_USER: textsift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in docker/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, textsift]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # It keeps nothing, since the jobs are rows in PostgreSQL.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?put one in docker/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?put one in docker/.env}
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep PONG]
      interval: 5s

volumes:
  data:
  postgres:
