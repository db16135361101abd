#: torch 2.13.0+cpu: killed by SIGSEGV
#: CONV2D: input FP16 2x1201x7x1, weight FP16 1x1x2x1, pad=[0, 0, 0, 0], stride=[240, 1], dilation=[1, 1], acc_type=FP32
#: flaky: it does not fail every time in a fresh process
#:
#: Found by genconv, which this script does not need. It exits with 0 once the fault is fixed.

import base64
import os
import sys
import zlib
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

# These must be set before the process starts.
ENVIRONMENT = {'OMP_NUM_THREADS': '1',
 'OPENBLAS_NUM_THREADS': '1',
 'MKL_NUM_THREADS': '1',
 'MALLOC_PERTURB_': '165',
 'PYTHONDONTWRITEBYTECODE': '1',
 'ORT_DISABLE_TELEMETRY': '1',
 'PYTHONWARNINGS': 'ignore'}


def array(values, dtype, shape):
    return np.array(values).astype(dtype).reshape(shape)


def inflate(text):
    return zlib.decompress(base64.b85decode(text))


def unpack(text, dtype, shape):
    return np.frombuffer(inflate(text), dtype).reshape(shape).copy()


def load_torch() -> None:
    import torch  # noqa: F401


def run_torch(
    x: Any,
    w: Any,
    bias: Any,
    op: str,
    options: dict[str, Any],
    channels_last: bool,
    onednn: bool,
    nnpack: bool,
    threads: int,
) -> Any:
    import torch

    torch.set_num_threads(threads)
    torch.backends.mkldnn.enabled = onednn
    torch.backends.nnpack.set_flags(nnpack)
    x, w, bias = (None if array is None else torch_tensor(array) for array in (x, w, bias))
    if channels_last:
        layout = torch.channels_last if x.ndim == 4 else torch.channels_last_3d
        x, w = x.to(memory_format=layout), w.to(memory_format=layout)
    try:
        y = getattr(torch.nn.functional, op)(x, w, bias, **options)
    except (RuntimeError, IndexError) as error:  # a NotImplementedError is a RuntimeError too
        raise ValueError(error) from None
    return (y.float() if y.dtype == torch.bfloat16 else y).numpy()


def transposed(y: Any, order: tuple[int, ...]) -> Any:
    return np.transpose(y, order)


def torch_tensor(array: Any) -> Any:
    import torch

    array = np.array(array, order="C")  # a copy: torch wants to own writable memory
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def run():
    load_torch()
    y = run_torch(**{'x': unpack('c-rmVSyJ7~wuNCeMNLst)D$&EO%bIHHg#dZU}TH|Q`yvDz}y@olb0KRp63%M^1<=#h>e$7T3T7moKv%E#-?hYn~EF{nyUZKj;l>ozp(vQ{BN?K4X?e&R^hd)XSSIPjv2$hIoz<_&+s#EY=0Jh=9O)K#`j9LLwJpKwhe!`|HgLuxfgc43)g6p^)<R-hwJb=U$V`7c<mcjf9k(%H5Fd_o*nnYYfrNMQ+WN4Y&#u)C$bNpQ~Q@4e}&)cj;)r$YwWO<KI192-Hi7RS%*LEIopNTZZFyKB>cWpZ2LR>%oldJjo%Bh4%e=}VfFrp6Slhu@8>hyE{31`&UWEXv(45k@w$_h{_L~;MtJQdcAQOP23Up9zdmHEa4(K8tj3b+F=O~Vn$?WqGj8tL@%ld)?%#HW)q82av9+$j$c|x*8O~UZcRBl`@ZZa9Jr`c%jqStV@4m6EuFV>&*RJQ;PGk26R<AqUXVh5nBjaVfAIUo0Z{0mRg!kCpv6>5-XLkG-e(o1Le2njv>@@~YvrYJ34~rQ;$9spY!!>U%*h=5e4Ymsok8BfOw>oAUz1Krle}-@DsQc!E_1JvPwz`ieGH#?XmJFX$b;XW1aZV$LF#gsL8N)a_d}VvR$9uL4_f(s)4%c;@W;GTLYiu8Wr*@Uq=ihI#)l9esn{0I&e(o=;|F7##YM$@!*jE34lWjGwePTWDp0Isb7j^6G7(S=&maTrp`-;>&Ufr^_#*-tq4dY1rz&2sL8;@A6CHq@eV?{N~dJX={)=zORC!2-vGuy1jnf4PqY{j)2*=RhOWk;=-uQL9M>q#_Rn`VmbcY|NpQES&LR^xAV!TSBIvHffOj7hJRCt3YI?H=nn^arassXAbL{h4ID@cE7(S$%i?JtZ{;-LONrpSmN~WBwm@40CzA!RoWn`yt10ed<$oJdd9<sqehj?xgk}`reQl)2p3~`nR7mYHj|?_Lp%DPI~S4oz*<9bttJd;qZag@2Y(SSue-$FWH9qx;|i=Fm6}78N(P`ZL#&&xHcq*UvbS(>O0?^WDNIWJI{J-+hMg%>1J7dUxrn-U5>9$j$v%BHd%dty#@s9w-^H;y{?~OwU%x^vRbzfcdWjnzD8iJKaZ^D<ocY|KHcjP@+kf{IiAKfKiO%`zspu%;_pj(uXn??VNCBH*kL)%X<%~}*J`BJ4w@s$PJ5&iR<Aoeu=TGPqalZ@xIQQQur6#4GQP#}iEP5&u{~xx{r%4wXXE~v?80X_{A9<=xXvN<IW<oi-^Y4TzmxZ*;JBIA0HF5x+Pjd$r}*!Z!)}bVkgYzaV^*Jq?l)4gQ{4mT-?(lh2hCTz>@cSF3fO4An`gCmZk|}Jv$Z!PJtp3={Y_e*gY|ZbU4i3PyuZmYto?><wqA^DLsVnTC9BwC^^H}mO!FD3IIiMsq~?(E2it`EX?$S4=iX;)y~Zb2pG9}hj$y4bF0jp9d@rcRyA@W~)N=ypd+LB~bq_4Cn&-9GBNY?!eia-p(!CGr^VQlGeTi#4vU`p3Oj7r0x6Nuz)lIO9Unq`9>R!{Hlx${VoRrjBTKiSfW7jp?hVi$5W824g-AS(x=Gb;2{x_-nX53}<KAPi<=P{;0>bec98Fd{VSgo71&qw#;oK1Eq4vdD+zyHK44x_n{Y&Czbux+?+x=-vl89z(XF_;%tajotvtJtdcxuoy4*Nji`JdD&>uk|hI_p`(5b^AqD*IRoiQtKGqS7Z~ePdCqMtQbdD_r2~9a?qaj58JNCF&|xtYgqIp-W#OWuZr1{`gavmAr%iA2DU$l*PYZJP;(QhdvQ2rb>`D8vD%MzXY7#TcBI#mW5zIc4M%MM63-<`t=sDzR`C*lKgjT%8Najb$8<Ifj*2TUu|D&7WfeR1eFZv(y~oyPX&npd+UVSzR1ClW!)gs$|6}#N_MQN2=i>Dvea7^Q?bH5>RE)m8V|6~L^BXjLPW?7pYmNHMYJTy3O1{Lop7fsPmi3%`!D^i{9<n;W(7GR0eB%SF>#f)%sk{vBT}Z|3{CR@oaXME9{e7Bc9b-CU^;zk>0o{nP0dz8r7ogX~HyJ<0Ih)klwcBF7#u-`1abH>GtLSW>)cHk|vDaD48tb+8V#eio50kprx@)%m9M5k^?a4GRll4@J&4JaBa(Tc;YmpypyB6a`Wc4qte?XndX`e)D|KF{$!$FF@g4(NVPA2Q?7*8RGy%;Man~j+BL26$)X6(PjJOfhW_VADG{-tpbZ1o+zXC1%TW2=d{A0idMaeSZDp5-U2Jc;TntJl_iPCDLv!g^it#OfZ_KA+TH&T}v5@p+Y1Y+Pd(sTiqpnaFA~<yDc_@$(|<=@fGZbq=j~E~=lqV)Z@KH6ZKtbVdPcJkWlD?0&~wK~iU3&T#{k)8Lp3c^u~ovf7SoG4xCPJV>pZyoUt!c{qm;biDS49mCHw6RhT4eNRb!#=4J5%`eIcBnRyYc39oNijk7qQ#*bIYJ5_BnDp8HBkP#ZC9A(%e_?&5y29%7Xfx`XD!+~FALAHH>YD1Tf%N(CE88!nF%j(7)A|5Zo}K3&P<dZEJ0>;W*8{7yoz7FxqqP43^_|hWgLF>kA=~W4*dsa2rgbIgvxY-f=LOp5lDcjhV@d6Ey&nWUCmpigd%hz$Ud8*79M@C47u30`t}UrGsLz<dZXu58q|U{4_D}k}@;9s8VC_B0TJhB%tk>C_tj--3M<bPI;GA$!aetjfqth`rgH$ZSdvDM=XalRyLV25{avD4yf{G=1J_EIO&_0T6chkHCHjnXMC7rvznsG9&`N?)G<|C8Ua-2g*ucO~s-G`2Yg4*X*XROcN=2_)U>3oB1R^r}^)cI3&&T2l>9+=cQpyD^Af7eIW_tY)hoWy(qQopa(Ippv=?jcF%3#_u<<8Nl%iTNkwI1|?-q~GhvDhF@KSUtr(B&qW?<*<?Znf3##wOzZzDxXpLE~L+It}|Z7SQDx5r}CB1g_z4jD$b<(5cE?zFC*X5c`f-nt<}hlw4MgXl#fK}yjgQ3dKdR|WdA$GPeG3*A6Vy}Ot3nea*Q0T)?z*@*=)x9lysczA>&G%v&sHPT*H#p#~4#VzolG4P;p1iG3b3dw*#GjxyO1hamDJ)&g)dr`HT~+_B)Qfg8Huc93LE(;#fmE2WThbNjhT$z5e^kD%Z@h7;v16x%p(1;<)56o#u2<>t*e+(93jRfvQ3BxfZCoNAX8ec?OzeNacR%eUe^3Ol4e7H8NnGYW7H-1!+A-x}I;9&DHQZCo$y*k*>A*p7A-=?15VQRI9A^)f$6I<v!^ghV*&mPuBH(1M7OeGgkF{s@Wq|&!;h#)Ohb}1Zr*WaSim|d7jPH_jRe(LA6b!#u(S^fzIoHVwDrF+yzp<uf7+gVqU6EBXxFIEwQc<d1HMpyvgdGsW(~8Wj>DvRZHZWJy7+0+GCN9iQKaO&V0;xlWH14#eJ05Pb$8l`HoaPp<85?x1gFm^e*P>qWkd-hEzSD#vxMUfou0b=XBn)V;V<D=k`sp+C#Z^kGxMcd!T=2npN($eqYk{d`qnIdsUl9YR%|9B<P<xVqIf5$NEh5C#(3dYW7Iw8td<qT2m-4LMlhg=Ut$4OrBWh9$vD(5BFKs^SO2pRJ`4F-Q;uJUy-WkQ@stT_vm;#sCqut?2(SEerA2|tg+5}TV$OJvcW2cP&x0U>-qk%x%xim0(?s~d!Y8>8h=UW&rGt83vI9(f0frjYCWZOHtGDPFRbe$PFU6R=}d%FPPl6JNY(TC3<p#_pX-`I*YiEF$^p`6O!lc}k90lXDeHQ^8CKVOm}GtaJHtB0KeCP)jI8sD2Uh3auH6Hb3!?oadY$HT(Di(mtm04Ye#VD*W=<-vU2978Hr4%tszcH`n^ZlY>sUa|^R7PtRnO<K1a$mqi`5!UIRm8fM^v*%D%VVPI%Jdb574Ppy9c_iYo67fyPjuN&!_i8Dj(i?RbZXg%;;qLy+GIV{bXJDv(KvDt>4c$nPQWm>iJx=2YS5x$Er3)dtFlJJs#IV#lw{6L%N=Co^?In9_xC(bJlg71FLntYxh8XUtF^XI=6d|)&AEpHc;_X<(HCLpL=cwbx!8mJy2`Z_dW3c*Y$i4tn2xfS%0?=S)DJbW{*@%!L@tjR*Z3zS`(^fkMuJ=ezD5u?`~L~OKEH)HOISl4^%#xYhOW~y(xZ$&c`@DskoNEqoCvPZ>;zJBdger*URL`xPB)UJME5GU!$Xp>8zb}zQ+@rtKqZ9G3N?hj^}{rZmQh_U5|LkYHU)hn(R^y9qF^8GgfOfKL-Hx{5i)uUb&p{A?2)seg@MOtF^oHra<LFxMmM@J>L?mJQw9)kUC56XIbr=olgy_W<lo$X!^WJ<+y5GBVDuone~2klhwSdeLQ-ca&th}!0cwcO|^TVb8e<t-HU!68aTYy?18T5+h=_qG_qQ!sAi9Jjnxm<^?WC+>-m;5-lqI*&};W?R@ZIZVqMQS#j2jq^<<#egr}^|6&+&)6;F3O46M>K*+|FNR#}}Dxpog!{(<(@q|UdMdrFRJA4K|`{W;@8tl1;=J{2z_Rez;xOAhIrp49lGylGPPe6HC8{VbOctoE|5*(3Mk=S)`bwS44G%*R3(Q|uM&(q4&lJ>L$i_@Qg|K<!smzeGAdy21K+G>5EX=0~jS`5rTlsb-Iy%h&ShkM9vsIWT@d<Z+6Xg04^7$+#M8_DJRQxn>Xa{(hfzP5u<?`0qCBT7ZnM=X+sY&o{v;A3!<kq@U3^!>XRoF)UCuEQ+6^Tk$g?+f=hh`W)<r^_kZM>oxietGr=fchJvBIc9x7U9+m^)0jbysfLyG^Tp;_*Uzo99_v?F@0(v(*YiEFekR)=R<RVH$AZddRLvgQrCJ-(bJ8bP^?W{G16|Mez^b0lH8-H2&vnW==je@9J)dg!(6oLhU2pWnI{y2WRXv|;_CUw<{$^ZCIijHAOg<+C^%?uQbfBMqbjE6J>wH#F=jDpildc2#%c`Ew&uIX)7jUf@=rQPx^>a-YSns`V*f!Pdkvg~0xJEh`eq>e8=jZ%@j{m=~p5vcb)$_S_53JL(2uSA}U$I*6E4E6ip3k*=pr7}-%DSHK1M7OejINv6VHIcbcmg_y`Hs~&gP&gr`WZlztjCgbR_jpbS%Q74<s+4Q>Gce#b&=z_pz11=w?g_EzU!>>=x5k5?d3?t;vG8&U88!<cBz(+)VYmo_dw0Z^%SePooe<-KY#i!t9m}=6qAZ2xpoiK+DK<}XsX#Gl{2QAJ<>7P2Uhd7YW7IQT82GVaWv=Qfqtg*!0Mc{&**x-Kdf@pRI^8FymQSSsCqudF-YfOO|aSrDMo|Nr{5P;J)fU>462^bb%LPh@r*+{CnR0Zx5)ZAK8vj8T-WS@8b=lXCcE?uS5i4ls@Wr*%XytK)j*Jb{_;Q8aolNE^?c6h2mSqCXNOetOKP8>nmuw%&#fd~&$q_<S^3AT&#Jds=dpfa^;vms1ZwZ-nmtf?eTvDF$}b!<s-91CE1JHar03VyjFYh@g>*gNBI|m-jNY?+$#@XsKBV?gO-AP)eqrlW%SUQ&>}wDDjOL70UYlz6NRPkUtj-~PJ`5^eq?$d_^?d8BpPl}l^}Mvi>de?Rd!X`={oD-j{Tzk#-sCUq^~OG{dOp|efo;m&CY>AnnbrQowR@oUz`A~<<9!3`XO~Q{T1R{T1u7R(HG8D%`PNy-fDc&LPM)(~`!2A~89QZl=CAu3{T=gvN$ojRvq!3)ulv9%Z^(5UV3TqT(1Y|0KXN(EKjeI>-2+`?^)KU)YWG0pYx?=b<eyZt2fA+kiFK~WF6(FQKW02lHG5!__GP5@1FG3W&r{7F=yRzx);&(nS;a_Qy9c_SZ<F=;(h=)=z7^KbSh-+b&$q+6o^O}+^RACGKBn3|Q0M-t*(3Y+-<5ogHG8D?j;`GUwfCrZS>+fwKLu3YiE5w7Hq~6BDbJ4deeuM4?|8{7cP*#u`Sw}W61hhKs63bIC1dJaL^{^=#41lo<1DE>AH|YL)s83@O8N}#jdh&ncgD#W%O$;@erA2Hf5G~hx_7MidcRrCj~Xw~RL@PSo=@jbq~qpm?2u~t$T6L5kgBuNm_cf;R?QwczSr`Bilw+_4{TEIF!?^Wkgn%jV4V|q&$^!Pjn(?pd5xgz`Lw4YUC+0ZaXHrPk**~^W?e&l!us5CmQ_8UYxY3bHP5j_s^udc+nUb!oND$!@2xIb-A}IF1DjN{N4lQx8|yh{hSfFD`hir8&1)mj^?c84>D5<y^_5<IrB`3+)mM7;m0o?NS6}JXS9<l8UVWukU+L9Xdi9lFeWh1l>D5<y^_5<I|2@6>N^h3Zo2B$-DZN=rZ<f-VrSxVgy;(|cmeQN0^kyl&SxRq~(wn99W+}Z{N^h3Zo2B$-DZN=rZ<f-VrSxVgy;(|cmeQN0^kyl&SxRq~(wn99W+}Z{N^h3Zo2B$-DZN=rZ<f-VrSxVgy;(|cmeQN0^kyl&SxRq~(wn99W+}Z{N^h3Zo2B$-DZN=rZ<f-VrSxVgy;(|cmeQN0^kyl&SxRq~(wn99W+}Z{N^h3Zo2B$-DZN=rZ<f-VrSxVgy;(|cmeQN0^kyl&SxRq~(wn99W+}Z{N^h3Zo2B$-DZN=rZ<f-VrSxVgy;(|cmeQN0^kyl&SxRq~(wn99W+}Z{N^h3Zo2B$-DZN?#7kjh#`BQtWa><nMLMr#d&&MTaQ{N3xxz?&nAboCd#OiZ$-wN`5tOxZwc~1)J{LpIvuu9J*A>G5|kX1dOYs^5`^BuG9lXJl;cIuo!@^7l$167~o+C5P9d|t1Bs^{|=D(L6mJh6Ue#s%v!@s@Qh$H?mZ-mxptxnEbT>-n}>)tEIoPviL_so0|8>ZI%W)>%In{)TnV#t*hhbr7WY-21F@PF1r<`gtbjtj_vWvq!3)PwxdiOEr6-YbQ5Z-%|&y@}*s~2f9{&WEB(geia;2Eg$Keh|`QO>HHg19+qqNK-cqav##fxU=_bm9Ff$$radXC+9sd*fv)HK#d_?zX8oMZH?~bRd!*L~b8N1@PwKvLEfuKu;o3d&JjN7AUAJL1<3{SE0J@&<I^%wvv&k;Sfzj=l?@uZY<Jvt?^?c4h1Xb^*yZ}<U=|0B>9fNscowx9n^>fm;Sl?@}8K2U#EkTX-epUt8re|-FdR^rPldk8xWVMdbeMPFCPc?g_#tP@GfX+F+W}S!dhgChF#(Z=o^+X_FQtck7^{b!12I}8cOoc4H`bw|9(yOoZ>MOnaO0T}stFQFxE4}(kufEc&uk`9Gz4}V8zS66&^y(|U`bw|9(yQ;krdQwp0WaFcQv', 'float32', (2, 1, 1201, 7)),
         'w': array([12.8515625, 12.34375], 'float32', (1, 1, 1, 2)),
         'op': 'conv2d',
         'options': {'padding': [0, 0], 'stride': [240, 1], 'dilation': [1, 1], 'groups': 1},
         'threads': 1,
         'bias': array([0.0], 'float32', (1,)),
         'channels_last': True,
         'onednn': True,
         'nnpack': False})
    y = transposed(y, **{'order': (0, 2, 3, 1)})
    return np.asarray(y)


def main():
    expected = unpack('c-muN0D^>c2N1<j0Hq1>by6X;K`L>4pA-n~l0qCmAq_&Oq!GvGfZD^5N*w<L)SeqD#PMH1^_@v2j^6;KD~RMXK*N<Koj862)ZaO2#PJiL_SB>j$FD%skB1Kc@&`*3', 'float64', (2, 6, 6, 1))
    allowed = unpack('c-muN0D^}5_6#J^_h?Hq+$W75Z0;FBGypeMUs(', 'float64', (2, 6, 6, 1))
    actual = run().astype(float)
    if actual.shape != expected.shape:
        sys.exit(f"the output has shape {actual.shape}, expected {expected.shape}")
    with np.errstate(invalid="ignore"):
        right = (actual == expected) | (abs(actual - expected) <= allowed) | np.isinf(allowed)
    wrong = np.argwhere(~np.where(np.isnan(expected), np.isnan(actual), right))
    if len(wrong):
        at = tuple(wrong[0].tolist())
        sys.exit(f"output{list(at)} is {actual[at]:.15g}, expected {expected[at]:.15g} ({len(wrong)} differ)")
    print("the output is right")


if __name__ == "__main__":
    if not ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | ENVIRONMENT)
    main()
