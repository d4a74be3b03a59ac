# One image for every role: `thumbnails api`, `thumbnails worker` and the operator commands.
ARG PYTHON_IMAGE=python:3.13-slim

FROM ${PYTHON_IMAGE} AS build
WORKDIR /src
RUN python3 -m venv /opt/thumbnails
# Dependencies first, so that a change to the source reuses their layer.
COPY requirements.txt ./
RUN /opt/thumbnails/bin/pip install --no-cache-dir --prefer-binary --requirement requirements.txt
COPY pyproject.toml README.md ./
COPY thumbnails thumbnails
RUN /opt/thumbnails/bin/pip install --no-cache-dir --no-deps .

FROM ${PYTHON_IMAGE}
RUN useradd --uid 1000 --no-create-home --home-dir /tmp thumbnails
COPY --from=build /opt/thumbnails /opt/thumbnails
ENV PATH=/opt/thumbnails/bin:$PATH PYTHONUNBUFFERED=1
# By number, so that Kubernetes can verify runAsNonRoot.
USER 1000
EXPOSE 3000 50051 8080
ENTRYPOINT ["thumbnails"]
CMD ["api"]
