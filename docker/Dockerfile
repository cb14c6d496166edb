# Build it from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/textsift uv sync --frozen --no-dev --no-editable --compile-bytecode --no-cache

FROM python:3.11-slim-bookworm
# The fonts are for rendering datasets.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-dejavu-core fonts-liberation \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home textsift \
    && install -d -o textsift -m 700 /data
COPY --from=build /opt/textsift /opt/textsift
ENV PATH=/opt/textsift/bin:$PATH TEXTSIFT_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["textsift", "serve", "--host", "0.0.0.0"]
