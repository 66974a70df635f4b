# docs/deploy.md describes what `azd up` does with this.
name: conserje

requiredVersions:
  azd: ">= 1.25.0"

workflows:
  up:
    steps:
      - azd: provision
      # By default the remote build and the setup job would share twenty minutes.
      - azd: deploy --all --timeout 3600

services:
  app:
    project: .
    language: docker
    host: containerapp
    module: release
    docker:
      path: ./Dockerfile
      remoteBuild: true
    hooks:
      # Once the image is in the registry, and before any replica runs it.
      postpublish:
        posix: { shell: sh, run: python3 -m infra.hooks postpublish, interactive: true }
        windows: { shell: pwsh, run: python -m infra.hooks postpublish, interactive: true }

hooks:
  preprovision:
    posix: { shell: sh, run: python3 -m infra.hooks preprovision, interactive: true }
    windows: { shell: pwsh, run: python -m infra.hooks preprovision, interactive: true }
  postprovision:
    posix: { shell: sh, run: python3 -m infra.hooks postprovision, interactive: true }
    windows: { shell: pwsh, run: python -m infra.hooks postprovision, interactive: true }
  postdeploy:
    posix: { shell: sh, run: python3 -m infra.hooks postdeploy, interactive: true }
    windows: { shell: pwsh, run: python -m infra.hooks postdeploy, interactive: true }
