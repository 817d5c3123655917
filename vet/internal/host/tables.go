package host

import "strings"

var localDomains = set("localhost local internal lan home.arpa svc")

// exampleDomains are reserved for documentation, or are the blanks that guides commonly leave to fill in.
var exampleDomains = set("example.com example.org example.net your-domain.com yourdomain.com your-server.com your-company.com yourcompany.com")

// blankNames are what guides call the reader's own project. Anyone may register one, so they
// count only in a reference page.
var blankNames = set(`tool mytool my-tool yourtool your-tool myapp my-app yourapp your-app mycli my-cli myproject my-project mycompany my-company company mysite yoursite your-site domain mydomain
	org myorg my-org yourorg your-org user username yourname yourusername your-username owner you example`)

var stockVillains = set("attacker.com evil.com malicious.com")

// resolvers are public DNS servers, which scripts use to test for a network.
var resolvers = set("1.1.1.1 1.0.0.1 8.8.8.8 8.8.4.4 9.9.9.9 223.5.5.5 114.114.114.114")

// riskyDomains let anyone receive data or serve a payload with no account or lasting name.
var riskyDomains = set(`
	pastebin.com paste.ee paste.rs pastes.io hastebin.com dpaste.com dpaste.org ghostbin.com rentry.co rentry.org glot.io
	termbin.com ix.io sprunge.us 0x0.st controlc.com justpaste.it privatebin.net paste.c-net.org pastie.org
	transfer.sh file.io gofile.io anonfiles.com catbox.moe temp.sh tmpfiles.org bashupload.com filebin.net oshi.at uguu.se
	pixeldrain.com mega.nz mediafire.com cdn.discordapp.com
	webhook.site requestbin.com requestbin.net requestcatcher.com pipedream.net beeceptor.com hookbin.com postb.in mockbin.org
	oast.fun oast.me oast.live oast.pro oast.site oast.online oastify.com interact.sh burpcollaborator.net dnslog.cn ceye.io canarytokens.com
	ngrok.io ngrok.app ngrok.dev ngrok-free.app ngrok-free.dev trycloudflare.com loca.lt serveo.net localhost.run lhr.life bore.pub pinggy.io pinggy.link
	duckdns.org no-ip.org ddns.net hopto.org zapto.org nip.io sslip.io
	bit.ly tinyurl.com is.gd v.gd t.ly cutt.ly rb.gy shorturl.at ow.ly tiny.cc rebrand.ly goo.gl
	onion`)

// forges hold anyone's code under /OWNER, so trust goes by the owner.
var forges = set("github.com githubusercontent.com gitlab.com bitbucket.org codeberg.org gitee.com huggingface.co")

var gitHub = set("github.com githubusercontent.com")

// tenantHosts are parts of a vendor's domain whose requests go to its customers.
var tenantHosts = set("script.google.com script.googleusercontent.com sites.google.com forms.google.com cloudfunctions.net")

// openHosts serve anyone's content, even where the parent domain is trusted.
var openHosts = set(`
	script.google.com sites.google.com drive.google.com docs.google.com forms.google.com storage.googleapis.com firebasestorage.googleapis.com
	myhuaweicloud.com aliyuncs.com myqcloud.com googleusercontent.com amazonaws.com cloudfront.net blob.core.windows.net azurewebsites.net unpkg.com jsdelivr.net esm.sh
	github.io gitlab.io pages.dev workers.dev r2.dev vercel.app netlify.app herokuapp.com fly.dev deno.dev web.app run.app onrender.com
	hooks.slack.com api.telegram.org dropbox.com dropboxusercontent.com sourceforge.net readthedocs.io gist.github.com gist.githubusercontent.com`)

// trustedDomains publish only their owner's content: languages, package managers and
// the vendors of widely used developer tools.
var trustedDomains = set(`
	python.org pypi.org pythonhosted.org pypa.io python-poetry.org astral.sh pyenv.run pdm-project.org pixi.sh prefix.dev anaconda.com anaconda.org
	conda.io conda-forge.org mamba.pm pytorch.org pyg.org dgl.ai tensorflow.org rapids.ai
	nodejs.org npmjs.org npmjs.com yarnpkg.com pnpm.io bun.sh bun.com deno.land deno.com jsr.io volta.sh nodesource.com npmmirror.com
	rustup.rs rust-lang.org crates.io go.dev golang.org golangci-lint.run ruby-lang.org rubygems.org rvm.io php.net getcomposer.org
	sdkman.io maven.org gradle.org apache.org dot.net nuget.org haskell.org julialang.org swift.org dart.dev flutter.dev pub.dev ziglang.org
	r-project.org llvm.org gnu.org kernel.org git-scm.com sqlite.org postgresql.org duckdb.org clickhouse.com mongodb.com mongodb.org redis.io elastic.co
	brew.sh chocolatey.org scoop.sh nixos.org determinate.systems debian.org ubuntu.com fedoraproject.org archlinux.org alpinelinux.org redhat.com
	mise.run jdx.dev starship.rs ohmyz.sh just.systems taskfile.dev direnv.net jetify.com chezmoi.io
	docker.com docker.io k8s.io kubernetes.io helm.sh k3s.io istio.io linkerd.io fluxcd.io tilt.dev opentofu.org hashicorp.com terraform.io pulumi.com dagger.io
	google google.com googleapis.com gstatic.com android.com firebase.tools microsoft.com aka.ms azure.com microsoftonline.com visualstudio.com powershellgallery.com
	aws.amazon.com awscli.amazonaws.com apple.com mozilla.org w3.org ietf.org wikipedia.org arxiv.org doi.org nih.gov oracle.com ibm.com jetbrains.com
	nvidia.com nvcr.io nvidia.github.io intel.com amd.com
	anthropic.com claude.ai claude.com openai.com chatgpt.com cursor.com cursor.sh opencode.ai ollama.com ollama.ai lmstudio.ai mistral.ai openrouter.ai
	modelcontextprotocol.io agentskills.io githubcopilot.com gh.io hf.co openclaw.ai kiro.dev ampcode.com factory.ai coderabbit.ai
	cloudflare.com vercel.com netlify.com fly.io heroku.com railway.com railway.app render.com digitalocean.com supabase.com neon.tech tur.so
	stripe.com sentry.io sentry.dev datadoghq.com datadoghq.eu grafana.com newrelic.com tailscale.com 1password.com doppler.com
	slack.com slack-edge.com notion.com notion.so linear.app atlassian.com figma.com twilio.com shopify.com shopify.dev expo.dev temporal.io temporal.download
	circleci.com codecov.io snyk.io semgrep.dev sigstore.dev anchore.io postman.com pstmn.io databricks.com snowflake.com getdbt.com
	auth0.com okta.com clerk.com workos.com adobe.com adobe.io salesforce.com sap.com vmware.com cisco.com sysinternals.com azureml.ms windows.com microsoft.io
	algolia.com apify.com browserbase.com firecrawl.dev planetscale.com cockroachlabs.com prisma.io convex.dev appwrite.io hasura.io sanity.io contentful.com
	meilisearch.com qdrant.tech weaviate.io pinecone.io influxdata.com timescale.com confluent.io neo4j.com mariadb.org mysql.com surrealdb.com upstash.com
	modal.com replicate.com wandb.ai langchain.com elevenlabs.io deepgram.com cohere.com groq.com together.ai perplexity.ai x.ai deepseek.com
	ngrok.com hookdeck.com resend.com sendgrid.com posthog.com launchdarkly.com honeycomb.io dynatrace.com splunk.com pagerduty.com opentelemetry.io prometheus.io
	buildkite.com jenkins.io jfrog.io jfrog.com sonarsource.com earthly.dev bazel.build buf.build nx.dev turbo.build moonrepo.dev biomejs.dev playwright.dev cypress.io
	rancher.com rancher.io rke2.io k0s.sh talos.dev cilium.io crossplane.io kubesphere.io submariner.io podman.io nginx.org caddyserver.com traefik.io
	akamai.com linode.com fastly.com hetzner.com scaleway.com koyeb.com encore.dev sst.dev serverless.com dapr.io infisical.com bitwarden.com dotenvx.sh
	apollo.dev apollographql.com wix.com wixapis.com coder.com code-server.dev ai-sdk.dev shadcn.com zed.dev warp.dev sourcegraph.com continue.dev cline.bot aider.chat windsurf.com codeium.com raycast.com obsidian.md
	posit.co rstudio.com quarto.org bioconductor.org jupyter.org scipy.org typst.app d2lang.com wasmtime.dev wasmer.io elixir-lang.org ocaml.org crystal-lang.org
	min.io k6.io livekit.io paradigm.xyz solana.com anza.xyz nextflow.io mobile.dev tuna.tsinghua.edu.cn mirrors.aliyun.com mirrors.ustc.edu.cn goproxy.cn goproxy.io
	huaweicloud.com aliyun.com alibabacloud.com aliyuncli.alicdn.com npm.taobao.org mirrors.tencent.com mirrors.tencentyun.com mirrors.cloud.tencent.com pypi.doubanio.com mirrors.163.com rsproxy.cn hf-mirror.com
	phpunit.de haproxy.org openssl.org curl.se cmake.org ffmpeg.org imagemagick.org pandoc.org rclone.org webi.sh webinstall.dev phpcodesniffer.com symfony.com laravel.com php.new wp-cli.org fbaipublicfiles.com qoder.com qwen.ai kimi.com parallel.ai tavily.com exa.ai
	atuin.sh pkgx.sh nushell.sh lean-lang.org nim-lang.org gleam.run modular.com tuist.dev tuist.io fastlane.tools maestro.dev ddev.com lando.dev devenv.sh flox.dev
	trunk.io qlty.sh depot.dev dagster.io prefect.io astronomer.io airbyte.com tinybird.co turso.tech atlasgo.sh ariga.io dolthub.com redpanda.com nats.io restate.dev inngest.com trigger.dev
	kubevela.io kyverno.io karpenter.sh knative.dev telepresence.io okteto.com porter.run northflank.com vultr.com civo.com runpod.io e2b.dev daytona.io netdata.cloud signoz.io
	soliditylang.org getfoundry.sh aptos.dev sui.io stellar.org cursor.com sourcery.ai tessl.io kilo.ai augmentcode.com cerebras.ai fireworks.ai llamaindex.ai crewai.com n8n.io`)

// modelOwners are the accounts of such projects and vendors on Hugging Face.
var modelOwners = set("huggingface openai google microsoft nvidia facebook meta-llama mistralai deepseek-ai apple ggml-org ggerganov nousresearch tencent bytedance")

// trustedOwners are their accounts on GitHub. The same name on another forge may be anyone's.
var trustedOwners = set(`
	nvm-sh homebrew ohmyzsh pyenv rbenv asdf-vm jdx astral-sh python pypa psf conda-forge mamba-org nodejs npm pnpm oven-sh denoland rust-lang golang golangci
	github cli actions git-lfs microsoft azure dotnet powershell google googleapis googlecloudplatform google-gemini google-deepmind googlecontainertools aws awslabs apple
	docker moby kubernetes kubernetes-sigs helm k3d-io rancher argoproj fluxcd istio cert-manager hashicorp opentofu terraform-linters pulumi apache mozilla
	anthropics openai modelcontextprotocol huggingface pytorch tensorflow facebook facebookresearch meta-llama nvidia nvidia-nemo nvidia-holoscan nvidia-ai-iot nvlabs render-oss hetznercloud ollama ggml-org
	cloudflare vercel vercel-labs netlify supabase stripe getsentry datadog grafana prometheus elastic databricks expo shopify jetbrains
	auth0 okta adobe apify mongodb redis neondatabase planetscale prisma firebase twilio slackapi atlassian salesforce shopify snowflakedb dbt-labs duckdb clickhouse
	superfly railwayapp digitalocean heroku tailscale 1password jfrog circleci-public nektos gruntwork-io infracost open-telemetry open-policy-agent cilium derailed
	tilt-dev fluent containers lima-vm charmbracelet ajeetdsouza starship neovim zed-industries tauri-apps vitejs posit-dev r-lib quarto-dev swiftlang realm gradle spring-projects
	langchain-ai mistralai vllm-project unslothai goreleaser bufbuild securego mvdan hadolint pre-commit nextest-rs taiki-e rustwasm bytecodealliance
	aquasecurity anchore sigstore trufflesecurity gitleaks semgrep trailofbits koalaman jqlang mikefarah burntsushi sharkdp junegunn casey cargo-bins rhysd foundry-rs
	flutter dart-lang nousresearch qwenlm deepseek-ai alibaba aliyun huaweicloud tencent bytedance block sst anomalyco cline aider-ai ggerganov xdevplatform forcedotcom salesforcecli
	yt-dlp jgm typst gohugoio ast-grep biomejs oxc-project nushell atuinsh schniz nodesource rvm sdkman direnv twpayne go-task jesseduffield dandavison eza-community cosmtrek air-verse
	golang-migrate sqlc-dev pressly k3s-io kubescape kyverno stackrox fairwindsops vmware-tanzu tektoncd knative getsops filosottile smallstep projectdiscovery zaproxy owasp
	reviewdog wp-cli composer phpstan nicklockwood tuist mobile-dev-inc temporalio minio qdrant milvus-io run-llama wandb mlflow ray-project openclaw`)

func set(words string) map[string]bool {
	m := make(map[string]bool, len(words)/8)
	for word := range strings.FieldsSeq(words) {
		m[word] = true
	}
	return m
}
