package testcluster

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

func (c *Cluster) startControlPlane(ctx context.Context) error {
	var etcd, peer, api port
	if err := reserve(ctx, &etcd, &peer, &api); err != nil {
		return err
	}
	if err := c.writeCredentials(api); err != nil {
		return err
	}

	clientURL, peerURL := "http://"+etcd.address(), "http://"+peer.address()
	if err := c.daemon(ctx, "etcd", c.Command(ctx, c.Etcd, "--data-dir=etcd",
		"--listen-client-urls="+clientURL, "--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL,
	), etcd.listening); err != nil {
		return err
	}

	if err := c.daemon(ctx, "kube-apiserver", c.Command(ctx, c.APIServer, "--etcd-servers="+clientURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+string(api),
		"--tls-cert-file=serving.crt", "--tls-private-key-file=serving.key",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		// OpenShift has this one on, and it bears on how inventories are retired.
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
	), func() bool {
		return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() == nil
	}); err != nil {
		return err
	}

	return c.daemon(ctx, "kube-controller-manager", c.Command(ctx, c.ControllerManager, "--kubeconfig="+c.Kubeconfig,
		"--leader-elect=false", "--secure-port=0", "--controllers=*,-nodelifecycle", "--kube-api-qps=200", "--kube-api-burst=400",
		"--service-account-private-key-file=accounts.key", "--root-ca-file=serving.crt", "--flex-volume-plugin-dir=flex",
	), func() bool {
		_, err := c.Client.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{})
		return err == nil
	})
}

func (c *Cluster) writeCredentials(api port) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	accountsKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	c.Config = &rest.Config{
		Host: "https://" + api.address(), BearerToken: rand.Text(), QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate}, WarningHandler: rest.NoWarnings{},
	}
	if c.Client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	if c.Kubeconfig, err = c.writeKubeconfig(c.Config.BearerToken); err != nil {
		return err
	}
	return writeFiles(c.dir, map[string]string{
		"serving.crt": string(certificate), "serving.key": string(key), "accounts.key": string(accountsKey),
		"tokens.csv": c.Config.BearerToken + ",admin,admin,system:masters\n",
	})
}

// KubeconfigFor returns the path of a kubeconfig with a ServiceAccount's rights.
func (c *Cluster) KubeconfigFor(ctx context.Context, namespace, account string) (string, error) {
	token, err := c.token(ctx, namespace, account)
	if err != nil {
		return "", err
	}
	return c.writeKubeconfig(token)
}

func (c *Cluster) token(ctx context.Context, namespace, account string) (string, error) {
	request, err := c.Client.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return request.Status.Token, nil
}

func (c *Cluster) writeKubeconfig(token string) (string, error) {
	dir, err := os.MkdirTemp(c.dir, "user-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, path)
}
