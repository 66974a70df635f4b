# Plain instructions only: the registry's remote builder has no BuildKit.
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
WORKDIR /source
RUN python -m venv /opt/conserje
COPY requirements.txt ./
# A deployment has no embedded database or models.
RUN grep -vE '^(flatbuffers|gguf|ml-dtypes|onnx|onnxruntime|py-rattler|safetensors|sentencepiece|xllamacpp)==' requirements.txt > image.txt \
    && /opt/conserje/bin/pip install --no-cache-dir --no-deps --requirement image.txt
COPY pyproject.toml README.md LICENSE ./
COPY app ./app
COPY plugins ./plugins
RUN /opt/conserje/bin/pip install --no-cache-dir --no-deps .

FROM ${BASE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr tesseract-ocr-spa \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home conserje
COPY --from=build /opt/conserje /opt/conserje
COPY infra/config /config
ENV PATH=/opt/conserje/bin:$PATH PYTHONUNBUFFERED=1 CONSERJE_SAMPLE=false CONSERJE_TESSERACT=/usr/bin/tesseract
USER 10001
WORKDIR /home/conserje
EXPOSE 8000
CMD ["conserje", "serve", "--host", "0.0.0.0", "--port", "8000"]
