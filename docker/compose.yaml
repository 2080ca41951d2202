# Lakegate with a PostgreSQL catalog. Put LAKEGATE_PASSWORD and CATALOG_PASSWORD in docker/.env: see docs/docker.md.
name: lakegate

services:
  lakegate:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      LAKEGATE_PASSWORD: ${LAKEGATE_PASSWORD:?choose the password with which the user lake logs in}
      CATALOG_PASSWORD: ${CATALOG_PASSWORD:?choose a password for the catalog database}
    ports:
      - "127.0.0.1:5432:5432"
      - "127.0.0.1:8080:8080"
    volumes:
      - ./compose-lakegate.yaml:/etc/lakegate/lakegate.yaml:ro
      - data:/var/lib/lakegate
    depends_on:
      catalog:
        condition: service_healthy
    # Longer than limits.drain_timeout.
    stop_grace_period: 45s
    restart: unless-stopped

  catalog:
    image: postgres:15
    environment:
      POSTGRES_USER: lake
      POSTGRES_DB: lake
      POSTGRES_PASSWORD: ${CATALOG_PASSWORD:?choose a password for the catalog database}
    volumes:
      - catalog:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lake]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  catalog:
