# One image for Label Studio, the backend and the dashboard. docker-compose.yml gives each its command.
FROM python:3.11.13-slim-bookworm

# Backups need PostgreSQL's client, of the server's major version.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-15 \
    && rm -rf /var/lib/apt/lists/*

ARG PIP_INDEX_URL
# PyPI's PyTorch brings gigabytes of GPU libraries.
ARG TORCH_INDEX_URL=https://download.pytorch.org/whl/cpu
ARG EXTRAS=postgresql,ocr
ENV GEOANNO_CACHE=/opt/geoanno PIP_NO_CACHE_DIR=1

COPY constraints.txt /opt/source/
RUN pip install --constraint /opt/source/constraints.txt --no-deps --index-url "$TORCH_INDEX_URL" torch
COPY . /opt/source
RUN pip install --constraint /opt/source/constraints.txt "/opt/source[$EXTRAS]" \
    && geoanno install-label-studio

# A new volume takes its owner from this folder.
RUN useradd --create-home --uid 10001 geoanno \
    && install --directory --owner geoanno --group geoanno --mode 700 /workspace
USER geoanno
WORKDIR /home/geoanno
ENV GEOANNO_WORKSPACE=/workspace
EXPOSE 8080 8081
CMD ["geoanno", "up", "--host", "0.0.0.0"]
