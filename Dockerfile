# Serves the general model, with no PyTorch. See docs/deploying.md.
FROM python:3.11-slim

RUN --mount=target=/source,rw \
    pip install --no-cache-dir -r /source/requirements-tagging.txt \
    && pip install --no-cache-dir --no-deps /source

# The kernels are kept beside the package, where any user can read them.
RUN python -c "import latticener, latticener.serve.answers as answers; answers.warm_up(latticener.load())"

# On another kind of processor than the builder's, they are compiled again, and kept in .cache.
RUN useradd --create-home latticener && install -d -o latticener /home/latticener/.cache
USER latticener
WORKDIR /home/latticener

EXPOSE 8000
ENTRYPOINT ["latticener", "serve", "--host", "0.0.0.0"]
CMD ["general"]
