#: openvino 2026.5.1: output[0, 0, 0, 0] is 16788872, expected 16788871 (1 of 1 values differ)
#: CONV2D: input INT8 1x3x3x2347, weight INT4 1x3x3x2347, pad=[0, 0, 0, 0], stride=[1, 1], dilation=[1, 1], acc_type=INT32
#: the output is exactly what comes of an integer sum rounded to float32
#: input channels: fails with 2347, passes with 2346
#: kernel height: fails with 3, passes with 2
#: kernel width: fails with 3, passes with 2
#: needs these values: it passes with others from 1 to 7
#: also fails on path runtime
#: also fails as CONV2D INT8 x INT8, CONV3D INT8 x INT8, CONV3D INT8 x INT4 and 1 more
#: passes as CONV2D INT16 x INT8, CONV2D FP32 x FP32, CONV2D FP16 x FP16 and 8 more
#: wrong before shrinking: all 1 outputs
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
 'ORT_DISABLE_TELEMETRY': '1'}


def array(values, dtype, shape):
    return np.array(values).astype(dtype).reshape(shape)


def inflate(text):
    return zlib.decompress(base64.b85decode(text))


def unpack(text, dtype, shape):
    return np.frombuffer(inflate(text), dtype).reshape(shape).copy()


def load_openvino() -> None:
    import sys

    # Importing the package loads its model converter, which sends telemetry. This makes that one import fail.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import onnx  # noqa: F401
    import openvino  # noqa: F401


def run_openvino(model: dict[str, Any], threads: int) -> Any:
    import re

    import openvino as ov

    core = openvino_core()
    # Left alone, it would compute an FP32 model in 16 bits on CPUs that can. A BF16 model reaches the BF16
    # kernels under this hint too.
    config = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
    feeds = {
        name: openvino_tensor(array)
        for name, array in model["inputs"]
        if array is not None and name not in model["constants"]
    }
    serialised = build_model(**model).SerializeToString()
    try:
        request = core.compile_model(core.read_model(serialised), "CPU", config).create_infer_request()
        request.infer(feeds, share_outputs=True)
        y = request.get_output_tensor()
    except Exception as error:
        if "Expected a 3D, 4D or 5D tensor" in str(error) and model["inputs"][0][1].ndim > 5:
            raise NotImplementedError("takes at most three spatial axes") from None
        # Its chain of source locations would crowd out the cause, and its node numbers differ on each run.
        cause = re.split(r"(?:from|failed at) src/\S+", str(error))[-1].partition("Summary:")[0]
        raise ValueError(re.sub(r"_\d+\b", "", cause).strip() or error) from None
    if y.element_type == ov.Type.bf16:  # whose bits arrive labelled float16
        return (y.data.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return y.data.copy()


def with_bias(y: Any, bias: Any) -> Any:
    return y.astype(np.int64) + bias


def transposed(y: Any, order: tuple[int, ...]) -> Any:
    return np.transpose(y, order)


@cache
def openvino_core() -> Any:
    """Made on first use and not in `load`, since its threads would not survive a fork."""
    import openvino

    return openvino.Core()


def build_model(
    op: str,
    inputs: list[tuple[str, Any]],
    attrs: dict[str, Any],
    output: tuple[str, Any, list[int | None]],
    constants: tuple[str, ...] = (),
) -> Any:
    """`inputs` are (name, array) in the operator's order, with None for an omitted one.

    `output` is (name, numpy dtype, dimensions). The inputs named in `constants` become initializers.
    """
    from onnx import helper, numpy_helper

    names = [name if array is not None else "" for name, array in inputs]
    while not names[-1]:
        names.pop()
    node = helper.make_node(op, names, [output[0]])
    for key, value in attrs.items():
        if isinstance(value, tuple | list):
            node.attribute.add(name=key, type="INTS", ints=value)
        else:
            node.attribute.append(helper.make_attribute(key, value))
    present = [(name, array) for name, array in inputs if array is not None]
    declared = [(name, array.dtype, array.shape) for name, array in present if name not in constants]
    *variables, result = (
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), shape)
        for name, dtype, shape in (*declared, output)
    )
    initializers = [numpy_helper.from_array(array, name) for name, array in present if name in constants]
    graph = helper.make_graph([node], "conv", variables, [result], initializers)
    # The oldest versions that do, so that old runtimes load the model. bfloat16 came with opset 22.
    ir_version, opset = (
        (10, 22) if any(array.dtype.name == "bfloat16" for _, array in present[:2]) else (8, 17)
    )
    return helper.make_model(graph, ir_version=ir_version, opset_imports=[helper.make_opsetid("", opset)])


def openvino_tensor(array: Any) -> Any:
    import openvino as ov

    copy = np.array(array, order="C")  # it takes no read-only array
    if array.dtype.name == "bfloat16":
        return ov.Tensor(copy.view(np.uint16), ov.Shape(array.shape), ov.Type.bf16)
    return ov.Tensor(copy)


def run():
    load_openvino()
    y = run_openvino(**{'model': {'op': 'ConvInteger',
                   'inputs': [('x',
                               unpack('c-n1T3v%5s4!go0Spd$o_uD*?AR%`<(`lN#*s{bA2!cN6_eXz!N#Xtn`1_ZC-{RlbM-ce?E>Hcz-}iBU^84q0t-pVMKfa&4mxB6#zbpT~QvI@s{sO*!|K#t#0PlDC_c33}m+1fe7WP}f-yMIyjab+I`CI$nhyFgMdL;c;`dcr5x8wcKJj`60&pP2R>xaKps=ocVAAifcdvq@+f9P(RuYA8|KV@C~u7$Y2g}NH<M*S^U>O1}(?tb(4fZia~$NNI3_UP}J?k1DHPTc+A=>_5L40U>=e9V7$^F>Z=&zVQ`#eVClZ{0=wJ>^|Of6_aMxp3cX_LQur*~6`SW7pLy)fmX{&~X1=Yx~>eyHH&_W9^N~^7?YUAlW+EyYn*{+#6hj!mc46*W1K20PPp_E%Y%#q^aHAJ!J$ZFV-L3=jYz_{^d1^-U>h`9r4-{{OS7);9MCt0s0C0bF3}C|AY3HHVb(-I0ixWK9bC5V*47rw6&u4$-leR;fe2_{5%8>0B!wxe(a68`$lg`e;#Y@P&pK43nAq>{8>pwkTPlf%(mC7iVnUJu6e~WSa<aTB1+5#udRfycyHvh0PgoFp9OAUsAp!cRB5~SfbVDO0P9+IFrmMPX9@QnyRzf>yb-qov+A5QKl=H*Q2tPdhz^>ZPqa0uw{3#7k5Ca>*B&H0_@D9o%%P*~?>XdSxG`i+1l*nT^Zvq%H+Y=#w_>rkpdKs2H5E>!^MnC(K*DQy;#`~YI3(%F;%tLHke}839abLt1o*b>d$tv{_g+#b#=BoQn*>#{9eaxOB`f0k4D0uq0qdxDyTYRP;+Hw#CH{7-LuhX`CLiA2<X)AwyS5~b+1wu?W7*Gl?*3KArGs#NFp}P!MVVNqjk>${xK=p3S{q3?p!HQQ>|n1$`^ghNv(d%welkWYEub^yFOD(-@`e=!3<#6)QO@o9bG2`r9dkz9)F9&&KKWu6r_B-H)Y4mgPgE20BBtnluEtBwLq;tfL~Db7rU%TOI^DOwPLk`etn->)8C@H7fsOv!ZhIY|H!=)ffgSG}DvC*QoSc--MO)Id>+MRr_wSDBp9s*KF?-+9zpnz{5($6o3^Y{QQ~N#JxMQ6yeY5KnVl3tEORvW%S_9thTBHe!tXS_|GNKD(Nto<^Z%&JA<NluRDp6;oa%^W4I#>L55QCJxp!SX5Qz5qPI5-$f?31+5+W0F*_=jz_ZJeTL(Dg(5za8_ID~=tXU^gJ`Zb%vG?6uBdL?*uQ207TmktUpx9n8DDDVI>7K-hxm7<3-A`#4QMbJ-62YLlPBZEHP(@A)D|b{2)bt8(ByKK%-hMg`uJ-a>SYUigIG`UjT{zNdI1BO8zx-clzlTukBfrZKPzMNUmfj0HdYhb<Q`woDuiJQ&(Ww!pJ<7uU<%eGA%aA{paBvTSp*5p6g)iR}J~3ts9LOV=>#C<~`L>`=aDRl?d}$;BdPLt)<<ULIUqWte5JM18+gn6)D-26COn>|-=>*G`};7r(w-Wg#*PY0Op65j03}@rHCO!(}!UUBFbSygx9mh$m9}$<;PErJMTZ6r5P>?&Y3YR97;jKK4UAP9(kY`+jF&mBYW1&N#KO0Tk-R(`DoD{He_dj&^YETj_xh{xI0WM6U|buJmuXh3z3iLT4Ec9%R!C7f-9BQ$MH138S{XKhuL;HcK9dMNQBmw*s8Vkxs-<QKSH3T_$%V0cI(NlvOv_Q>HLdROVO;>4pkEh`bpMgnN}mJCaR-%X9>sF!9ciU0mx4y>#)%hCg<TNOxtVO3b|LL9ZWbW=b7y6)*($`@kp@>PZ?b|1uY<vaRH4=bi0Yb4OPm*qvqND#7$mKSQNBOsz4obpR;iiK<Bb<hbR>E{@|ZJTbQV+hTSIc^4TjTs{B>;Y5cKP~o_nRVPH*ayTH92?CvI(G~Cf3J@t*jAtpT0yneVvV6#o!Vpsk)N>k*-yEd#p&v1ECPMo#Sj`qqZIu|Bjk54%VMK3CS6)o_`0$wG*;>Z?t>Inic%pZUU!E>%%c#35x|a{Jihh~ZyH>9zMLXu<zeDLfS>a)3oLDZpd6!gCl3sArV1~NfAO^cOhR@+k*f~MM1#Hv+d^n-v=FB%P31X)2;WRUkoMFV+Yesv{)-h$Y+?<8??sZU`4PN%pdFHK8nHhr{mba{DWClh(Rt$;O+23Lpj+Ja=>4!i$U*}xeuuw>x^11@dNBJtpRhdU7=XM?VE4Is&$?$V0>_*FGX6bl}e7fEnj!?DfgrQpjt$W6{O@Y{}Ev#7!<lBl+0RT0<_;Zb)gZ@$k%6JL!WE5i8HAzHjYGKu??S68qpoyoY3p<j#l!p0YMZi;2=x88TNTum0+MkrRk0~hUd(^l<<Kv`AxpcgG0XjHe(xsWprJy&|brQhRO{iNU&iUznV0Pe!6{D6#FDyo<HbDi^0Azrhq{4D5bvbNGmBxY<*~}4LM#}K*@kKH19Kbf!D(1q7j<ij55qPbKVS(o6n3;K7ZNY#;XNX6gsG(@eXN!*QvK{xKo}}&wK=EOG9rDWu2lfW8;-+y9)#HX%Fzkr$m>M!X(kBt2v$S097V7COV===t3g~EqE%Adg(~zN<#Lwts=?qD0CZH(;yg_)_4A8i<fR{9-{NCa?J}SFkeoO|M+6D+*o0T~YiO%!*YLK9__uD~=7_eP0)G=zjcS0F(#ul1m_=iYslYFu&c9&6H7&0ruw-J~3nrI=Nk5zKY!6fZry1xTyw@kVsLzcY^xS}Km)Yb1&pSQ{-&#rA?R&sCClG-~~dg*=+hw4Am`IxBSn*R$BO)nM?$_QISMO}i9*+3k~#z~+3G-IQ|0Zh-kw{!d+%U+^!Xm)mZwv&Z_iFAi8_lP4K^rq~Ip{ikMd=d7Dd8UCRRMa4x?m~TeEsIeiKb?T7)z3?bbm?Nk9ZCU%Exg=oSi&1rwz!=he?a?RGSFF0726stzLLwdG$KO%hN`8`!&s(VDL4L?;m|T3w~8r7mzB+4;^S@MWOoqV58&_$_xY}WQ58C`m|{8<Z8Kc>zqJheYSD)<MKUb*=IL9*wg>=@XF#r#4E}%E*=h|<Q!=<Ic-y&23{Tbf=DCN$m<)!?(_^$6L%9zPSce6@J#9uP?LC?MNn4m}xbkKGxP6(SdNg#N0Ue6lv5gN0jkhC(3ufdXbp4wXj>Ik!n9Or07fzr2WPk_^3_LmWBwK;qt+)O1lFUN_!rX_pPeC(v5nmd^zAQmM@(?_8Phg_ft)F^>G_Ch3sJB~;iQ4XYFo-cutYG&RhBNL|h6i_^3<z~#*cO9gTR!N@7{j?|q6SPaw4CFj^fYHi$Nxgq^1ALF|7=x5BSyU%?ag{b<H^FuNThy`NXw-)pY@dJLq4&Io|CP_Y0GO0gKex}%NVP?UO|&FxT{HiIb_ZaZ+#WKEre{DClS7fAj=K3S4VaZx+r?OY^<0ZXPzB7JZ6wx1*>cLK&d5Xr(_nGeQd0d>s1nTFRE*i$+6jziY}7@{)iPgTlh8+&CylT($cLL#bUA4P*l{b<`JznI@<U=sooBO+oAR@wXWrYoFxPb0!9y&=hN~;lo2Cv!QhFF6;+E*3;oTRE(9%(8~#yW*WnP;2@7gFu@%M%@t0NsrXjyaZGki`HAqo%C|kBXVZR@xNrlmW7-qZ(bNskD%cAK9nF0?nORLeUZJCV%o7#N4Zayx$K<PX!w?*HBR}@);4tN%cV){oQ^pbJ0X9Hy}4k{6u+hN)=$AME%HyG<oeCm-=Bq3P-pQ-)qglsBHL5{S72M_DCtkP@+8w=WKErngpfMy>N9W7Z?_+%Z9Ea0i)6;Y*G3iE_~0@tg2ORY=^0OWQ`*os!fgI99KhbOLv$v`Ns{3%IrtUTDhEK5OM{t~H;BG?6l7?==m>F7mRmK<Hhs041J<}^Z?NV#`t&aV8&N~cYJ3rPp#JwbAc5e?D$>vAY*1nMP^Cj|{*fGk`4<njs)fVdIwUtKCYpq&rFJ$)d#;qj0mA*z_TzeM}XscZVgtz*{021bitR(R;ZIvTa|Xt`IIkJBWRCl(=~Yn@7qU9QUdOzA$#3`WCt`H?T<zZ?O!aW?wMZX4f-q2;L2A`Q4=Yc}LRlPUwat*l6R=$W=mFo}jyK?2j|A|3WII*KfQFaUC)CuX0jh88j>DTVy4rpUOjR~gUA2a0C!EuKe-Skf{~lkp#m6r(_e_ytk@=wP^(g;mpvN6ZjZ$o!RaXtDarAovL7TVQV)qa*osbIb`lc&u<#-HYTFB&|?__*xM^WoJ=>Zto4cTfESOW(dYdims^R=cqW8ebj=!_UN?&H0as;{q3{t4jw{JtBX=g@9Bn)wjmDJYmDX+ht)#J4@^Th!7nw%#Ny&iYIL;LAb3=D(?t$Gg?N{^?G+#8*E3JD*urkLy4myCh?_<@Pq!aY`us!3tHImD4B(kAm`36bTy*1XI*Q=1?)U5N4lICStMRZxTTeu|hwyZQP4>2AdYUgR<&3q=OnKHb1GCs$NT%l(<hKCZ2p4pgF~3=|O^W9!?17bXSU&%Bp5yb#Umfo9rq$`SC#mU%Pay)g>YWVzc{G)B?T(D}Hr3K}pX6@bHy^qrS+6EP{bYD-2FX@6p|@Ok2v@Pj5V@Tz$rz%yztU8yd=XJZOHHC?NW)E}d<X;e)=Xy-tDo^IYaMzfq&QOJ?dn7;pUya#*zo9w9?kMOpPc{nMc4$s9}mOeDDbj7?$6=INq7{A(N1P^*u!0eMH1&I%=|MtM1=w)aB1phu~ej7b9ypmWF|Tx5(oiJsJzcJR5PfTPw1ng;nrCrNqj_q>#1Yp;4=ph$Plf_z_iqM5gg7rX%2_4;5y(cOfNHHJS4S(>7+)2u}5^CRF)zfxU3MSebxSm5rx7=I$4|a<Og2ne{q^cI1Nd@oFGyvY8kLqFFT2-Y;z!3<jwjt@2V}wQia!*TM5U^ZY4FL4874nXN!Uqo%;~GZ=bmuFb}b5CS#_Q@U#w?611~?+qUL3Q!8#?)8ZE|8&i!Y#?3xf&Ws__p!CE*!R<+{R0l?P>*9fS>)Ar+sYwYqeAHXtvA1!o#;4Ie9B0eXqcbJ`r8Eno1Q#S_1JA<NP%duMoO2p(P#&$lLdypw`!kY(qM<$Z$p)*UzWO~5+%cMXBM1`>qq|>vVg5<rE2AJ!A->{&GuHt)V*V%x9G7Dnoen=4Q8~1PWQN}1)u%Fqdri>8DR0+ohMkj|nZo*+3tJ_~l27&v#&qf(W7LR*F?66(Z1c`LTWz+Aj7y+!nf7kW$f$6V2OlUnJ>_VKan)D&4q@5g`1T3{bT`pERWN(jThGXbo~8xCnGkm6`D-fk={oPi*-4s>_?Pi3Dx2E}ogrBu7+YAt5{;3TOR6<_U$Ku8^1I6|>^RhfjpB@n7^CbGapRo2Ib2g?+G>*2GS6K1<;X^NHi}ECfvG!=LP^=LU!eqpA0n`7udFx&km>O;t{ks~%qCj-rk`z@m!FW|?!87#e=KHgV`$C?&MqT{OF7RdY(Q75``Q8a@X<e7`!6B%9q~>T?8p8%6|yPNaxpZo?spcvJtTc)A?qvWGnp6(SUVUv>krNuuBQ;{_0?IR$JSN`!HHB6xfcX-7_A+BS~Z|PBkj*IYS_+fs_DZ>u3T)`dn(j%CUW&QI6g<l95x?tvV2hm@#PW_Q%fCeo1#L_`iG?WpYeyS;0NNAy|>WPGhiE{w1aVlFL}Olt{60pG5wtiYMInbC@{rAXb`rYbt7bK9l1|ebqLUEzgC-WeCGn-=uH$Z*R(D!`L=yWrlgIVs6KCN_|Q`yk8>+3<fh%C5T8#y9Uiv4nqR@=)b6d(&5o<A4Ej{soQZh9h(rN@tC-==Ohi6L(+-sh`aJ+S<}&@eHj2S!Gf5dx3)W(2Qo%@b;Bk|#aRnWH2Yv__x#o<zE!FZKKG>~e)lVdIldTdDQK8zh%#jTe5qajB(K(-&2YAL2PlFEr9+I)7#Zza-nWh*0=?-hhh?gK^N=-)nHjK&iskBkGXBZ!)l4hVK2JWI-n=m5FK!nMHin&&f&~9?H^ww#bU`zK%_>=&rS@w#T2yF#kxqP&kk}Q^wVTyM?&4bHs!+JI@#rzUzoaUprDoTusC1hfqp9omfJH>P~6*UqK1a9nd>ltMo*nwp|`0Ww57)sMM)u{ZU4JUr|Okdf^4!$(7bHjdC`LEPwZx&f~W%VH%)mt_`2sjwAZ>!T>AwTWClx$AXvXrhK0z{!U@GFR>XcV_Whg5|xp}J%!^gMa0daP>i_ZhjRZl1qKrI*z5D-mF!+tQs;plBv!mPO8yPz^OZ?+ofr20uumb^4<MvCeqS%@529FWi?Um3&g??aAD5tDT(?(=xOYW#(%V!duPa(S@$x>yxhmVK8eiyO}K|Zg`l^2Xp46uZ?F^V+L<e$qY*brAH+Z66VlDe#W^K0up?L-i&E)zWq#%7FCA3Loq$}zHj7`rWH?FK&6!^k9hpkbfiab(Rz<pG@nT3a6qb7+VH-!fq_jQff>(N&praWL87h--~b<85e4%RVO`0w&A9Y(7I?&Xb<&Tb$i=CP6~D*^BYNa#>OcX$m=giJDbt+AzGEXKOv&BF@Ft%=-il4%9_1RY&Cwm`napHxx%mnk#E^Kre1_G8uXm%=*cc{FGEmgRtz##Gc0_K0(G#sqzPl0eDTn7J63o|?tX>M|9~H;-MS6&)C<FLaR;1_s`$bzWYoaQcrUgbv(I8vOlU9$k$GgPx3@bQyt1#s;#p&Y3`x#p_<2vHDbwtD)QUV_G;a4o(*A8OSqo@tU&_bv+u+`u=nykD@GmL^s^~Hg5i;$@RT9JfRYEV5Voi*9F+CdDZ;?d8|IH=3+<qpR)zJdzHyJTuP+JT$%|Def2{CNEW6047Vloo|CRK3&eSiU7+{dC8zjVa`8f~}`Uz?i*_DnR}RuJnQ3', 'int8', (1, 2347, 3, 3))),
                              ('w',
                               unpack('c-n1T+p;USj(eE@|6l>AI<qa3Ak-^4mt;G3yIZ1200hlbf2sd|a1N=%`lln!zr(-(==aaizkk&4ZT`r=_y7CT??v(Ve%{YZ^Y4G}tc&(npgz@KP5%3{ejlyZ^!xYy*ZmBB7ySJz)<x0ZihjrMqwKGkj|zP`^%v>)75CHVtHpP5?v?e8?CafEe%B&mm2h9Fe?<MS?y7EIoEy7~fHQBNXYcR$_wsKo@7mta{JVSJmDgNf|KnjST<;G-FP>ljU9fK8t|$B6e>WsQU_S+7*Z*B#oR|J>B5|*;`Sa`p{Wr|A?n|-obql+Jargb?zq=M7zl6P~bMJ<;wh^4@6~_H8!MoXu(GUB1w%=Cuo!*$ep?lw08}WP8`l8=nRWRw_5~E|(pFI;N9iyt}z;R&T7yA_4oB3T)cZ*RA(m`8~tK8DKMm=P2<HXUf;VdU^xb$u90^+xIn8^M8S;z0Y_k=xOa_rpGRgXsXuJ)hrasNG!=5G2ha*ye*$l0@e69Mx*ceOc@->0oZer^(xisItzXW9R-QdGx^R}c5F{?1S>m*U%h_sj~2dZylwU5Yw6sC{S0u`(H{9~Iww>`(Xe^#ArI=+Cg;_HTc2dO0S)&I*#d^WLyt%bQ=+;r{Q#sD=BbZEb8i5&a&QeJ3|C&>4X2AX28LIsoTW7k*38neKPT*o=0b{MbjfPSWrB0A+3jHmAQQ)R*8UC~n@_i1ON=(<eYqRL~qzI3Ls}ggr>TOB23;_maw(uIS|^k;92Z*OaqmCWF>FNA+!Ts&tgqj`?g(F589Gn{Fo{=F4<H_*6|z1OS`4JHxX7--pX9Hx;x?fe%zC&VTWRSr+|$PH%1H=iY(}m)bJjlQ<`7Q_Q{eTj<44;7whUPdO{AXp0Nuv^XW+{H-i21xq-QHb-R20wNjq@!)J)T}n}e8`DhT>mq$uiL+@qTg0Yre4g*O;liHgN$1ixAjL&Yy^oj&*KXvNO!OKUoCvkty;xdsgpJR-$NR-j6BAE&3BjAWtHNw?pU~1KN%V?g&kLi9RwY+%|6bRtR5j#x4LLJR_Kdigtm)$m2h%+!pD^nOuOctZMc_x$mf~Hqz_7963UoBdO`Rh_hgfIP3*0o=RG3{AT>-GQw#vg(tr5X<D!n4lNNjP!Zenh(Bkn26ekM5zj43Z9#a6F6JJ_sKiKbVKo1JiWSyAVwQZ8K@<8U$)%5Se(`>np<Z%F~pMWwDqw^$*-;;AEEc@cOv{l>_PDl;KExst~K;pl-On3xk5+pualmrv*q=EW4E{U&a`(}hIm0ZZ8PL03gKpcvG|3~fBOE1zCgoM<C8aw0hRagu_O4JAIQxM+dAVNI8UB<vyb)+$b1qFe@<LKc#f2#}K!Tqi57&8LZ2Wi{&r&>+zSl#_CbuBvVfh_jyMQe8>#!sPq)ztz-$J8qb>LF1g0yTxb<eUH1Ebi7r*f~U5>z&D*3ix+OStNRKn2E&a!on&!}uCu<L=Bwp{pg8e**t2VDMFxd;sp?6|DSx95%!05pT_0<?K5zA6U_38ORaFHoVgl`1v190rh5zaxzQilGw$ST<L^Ukd178>+_**f|l>!%3wMVh{;)>_{msTj~x1wOx64fX3)RH|s<zAaZ7Wym)NBh*;N-Dh@g>U{vFi8Uy5D%L7&JN!dzC}7t^j$pSLwANIs#)g0^<)DNSIFK_%N3P3^%BrfRxnsg8GZ(*hH0C$>3zH_->AQ^4xV$}mGuUOM&il*)zs@A+I$J%lbUIDq<94f1!~fO0<0&k@A|4|Pc>}1%I952hnj0>0iaQxauu#*GnpGp)G?)U)`1Nv&=qu`!NehblcR9`3IO2uDAl=JWbu|*kq@e1G0(b(5x<ID`+lp6O`zjXj4htQ8~`oLYGO#g3quj|2v(M;Y~-Y*)5Tz~*4at*_}+DHc3lM9B}T))7mmu5Ju*-qM&O|&%`P$MRwobBKn4|c=T!`>J)RN*P9)hDj=BzJ_zw+$;&F!{@dF}OVM;hq%Y(rwTl;^AZ5|n2QnmU>%a6oxr9E5CP)sioiAQGFzvubAwa(q*oT~@%3n&r|oG1Cn1#`&VzopWWa3XFxCB@BNlYoKcl!n7bOMI)<Jr?YZwW@?!3a)|yCW4eMyq%cDmS_OWFwbhLwQg2#x1a-={Od@z+-x<Vzu0`~mneCQW+_!gLZjk=FKWXiu&5q!gt+*yrKx)M1tP5pvncQ@y*^;_qA<=5t;!XG%jAZ$YJ3RRlR+#&I`$?njWXY1hENF`csY+^8ANnF+)(f)^H}CoWuN6ffwbeez9knHFm$z^8wSOWgZ$%cxoSc;aQA{ZM7bLw6iWi99?BA0GZT72mTfW!eG0LzQzte42f%2xxFB!x3jKmfhK(QOSpdGeC1UUz18i7aVsdbp7(JqHpRJ)247w4~Q%~RO%qY+!6`!Zy6mmdUWX1<khjscz=e$C7JyDmSiV!^&2rk&@7DOd;XQIxvUbrTLyO0(5jJ`(*tDMxFFX)jn94I=?)OY=tHW!CRDS%t?L(&iBu27V)^fAO@PQ4Dfx^}ts`o?m7<SzhZ%iVd$A`zXUmUp6i&|>YdqT*8bK|}PG8J$z_(MM(yUTLg>*LGAj3q%x~sPxa(V=qx{ofezPw?`>#B2)8Or@}6khz@Ls^Ap+lvBMCuwW1swt#yu^3u~nlOr5&?;+I@n=#;d*$$j8GCY|oUM=WUU0J6(l7Si4Z=jy<^&ZUg5BLl>1R<7$_^`9mHo@!Q`2`eEb_NX*bko=s&uME@4<Z36FTxI$tENb}6wU_ValjB1ehxq8}L@+x97`(9TF_Fwv`xZ;o!dx#nqiM&t!DhXLQ7EeC84wK9dagu#F{7Nc@oA_9`)J}g!peQExIq)~+lLb9hgcUvg;MnzPHVe$tYF1ca|{YTVQca2ns(YnWaZ4eU^FEjDRxlDk0gJ&;#`-HY8qf;RT-UEUH<7s(O+)WfBqzGPin48gr35M6nZ0;(X;B*sbQZdnwum2bfc9af(YI2p7wI6B*hC6oik`J>jrtfE9LRAF|bSyg978G<@Tjkq18!6&FzKE2PS{kkBa?G!vlLcq>bPaC%VdF<n%Kr9ImqNyu-@JD_K;&e}aTdqvu|x2RrfrX9bfOoyS^oo)sRXMcKL%;=86Z-7%^2p9J4jr16DQiZ{xo`)QP^pVCR5rkOfuH-U9X@#_t7{Yx#1+ax_ra`-`YlT_~^+?>oegx0dr5-n5G;hs0XHC<1(npm7INFCNa)NOYTM$99QJQb*jH=%h{V)P->Q_c)qFdGoU_$1H44}MrzjbG8$`473}k>s|)e75pUpBMvHBKxmo*ziAbEzVb6+|9+CQY+@4?%nTUBz$ic=drQ)S=+^P$k##Pnzj^7fw7<wIj-!o4PpH8f><w+{`AvEi!wt0keK22s&n?knJ7q!KWl{Sg=eGH2V=y9U+BBl&vLxgLYDE#k~*x>YE>V^rQ1AWA}L1~&43l=BxD8nbE9U2`_h^bwzGLf9;7I_g1VMuKaFy*miYhh>bTKhde{}*sjR#^%F?(8BfzQ&Fo4LJYmm)aNN5gscQLz1EwnN#=aaIvfrQufFxA<ACO=70a5Ew}G{=f*FPEzb;WR|6)d}4Cz*q4=qXJD!;<0|XV8V{T!5?|bN*=U|rM0@W+&}p#4N%!vo7+)!GHtV)RE_laZ4qI+2Fgr11{j7asSw6_lDLMbwuIIC60tVd|1hihS@>UeHf2_&QI|WC)Z3;}*11Y&_h^EjP(fo~+QX3A{CE*MCu1o?^n5SPWrO_7=Gw^7mNc$aN?OA!wtKjbY|9jB)Du<;V-0ZSNp3@e>pc`5rVnYF149;o<=F-dM>tOJtQx~oZUR7F!|P3y%_Y&Q=*7!(V(yF-P9|F;L0TGAP#gw&T76c~XNz&{d7IC|r6w>4v&)3Ex5+w{R%&nY%F5QZ=2zEvd_Cgd?q+ps8n6T~Mv%-;xAswix1MgGFQZ@1PK|G6x4%Kx=q*~u1fB)}2X`B_c==eZipx&a{FUy-$Xx)+cwsNCr2JoJNg!G<obRR2wqA+`(qXbFhwd-ZMMidQT{o=)3R-r%l(Z~z!o|eJ1F3)%8mL-@^}oRY_IkT8!aFn;gKqA)B{DXKaUR2cd_DGn$1pR!uA^6xeSH_j;pgy=Qafr**3rS4os+H-*v+k>6c;}-TYe)8<B3tMY<aFLcl&g!lv(7MO3kfs6DW62Tw&)PyK!ZPIk~@5qx8x*To>F}F1Y4*3ml8G&^V;F3!}M=y|7WgRpJ}=7BUfzcB`;;&%i@2Tfwr4MKD{OZYW9v#DAi|V|+FG-`yNDih%E9;Rr!ZUq|TZr_qSz${wyj+s3o=4(Z%|s2<M(6e2u7(PISpWYx5`_xCg(dLN?WGiVR<4q)dk&IbSCTk_f<#CL6M7_b75<q9fy0DVPqCNBDRWJlE2sS#m2wX>Qn<x?WC0Km7oM1>3F+8R`L1<Gm7NPQ5(YwMnSC|e5F80Cg_(`hiqhCF!CFFqAkSl>P}Id?#9{}VP*+YLH2l-4N~Mub)?MMK#02)Z&t9%Tbiw4sJ+KKOIaBx$23KaNG$q!|}!-PzW8H{1}=WTv;yBbbl%zBPV5=4ETXQxd6o9Sr~9j8CvdT*n}s#FFL1O!$v2(FrWF39X-L_6D}OyeX&0TzIFM?md%R5kKmyqXN0~o|I{IARquk#IL>F9?GHTAIy`nqYv2V;!s&?#kP*But@EIRqYRg0b(1PF9D%N{71}}(qpe6oJtuiTs&e<H%!YgW+@m#CFV2@#{jnoZn5pzv`DcNH(G&so>XDWLwJqf-mVZ{bq?y=m>+kM8*|}!3x4OzQ{$s)?WfW6xOC{=>pEZcv}!osLAAdZHi^OF6P!ZPAlidH;ql<(dScjLu)#7wY}y@!trWw>^{0(A!XzIF;KN&4^BjO@3iY1_>TC4~b|8;a4#21!I=Va_rx6lkcQI}Jq!1=)*zK@9=}m&07vpI7I7(Q@k?j2?VxZ@`tuV$iM3#}pG=b?_pOIPlnY-x%_!LL(#NmtpF`v9_j^Te9Xa6lktw_Sxymp_KX&QqtGZ_a?R{_^7ZL<<mPwOCvaq5pY7%B{awRkono5KY#ViJP!5lv?u8}f&Nji++eq$_(8<V|qGGdpqg(QC?AcQVE7$jrw>i`%$+f*8Q3q0h0*6+cje>qFypeC)aPB;oFD_kpv-brmd|N<m4ls5CLyoUlmTd=Md-V{;m!h@0xm_Pju-q}w83!t~9(7$(~~kXpM_bYvb^aN*TI28`ZdxIW^1XzDWxpm$Q68=>m1HE4Sa-IrBR;W{8EhlJ;L+lz<tx)ls~8A5m<28}#|?~J?cZg5v#6Gj~J|3h(5dbi=RHf{gvML}Wl)R_qoY<F+R=RIw(G9$#KIe2N=?CSdEkS@#^<r?(~0RPNr<pktWjBuOm7<Ds-5Z2-}m{VtVwdGxeQwVJ&?P+$+6rsY<VB?WI%Egb)rH=?-)57C{)Z-_>*L+CRM8uTm*PsD}_brS-S{FY?J!?$H9Ej;er2+5yPTy~#L%3CiXTq%=M{PXj_Njs%w#VC$gfryZ?y^_PDQyIt>A9Jt-3ed*HHkdEI%~z%&T|L8x)#AfTYR{_5lp9kyjJ}q2@@kV>VjvgC{D?Vp5;@I)Cm*gZQy@wr0RhiXY4f2{L00m_3fTvYeP!66UM|Q&1ZZ^7DM@V9IRe<cZPaqk8JDG(xMsS3y+vQQoKMay5u@aZV|+Kn@eRB2{-hT%~wh;YO64HsRb%4_io~`tA$4nPW<@BGgF5hh0{6d<9vOx_Bq(pLTjrdXNF?BRZ25_^8M|Ar?oka<8e-{1$4F;510iz?j!A}6zGvD<01+S^EUjp8ye1Q&e%8=CNe#}bvFse2vU-W(hyxPs}<EZoeqJZ=UIU$rt8Z5`?~=h<#$>8#}$~r1u&2a%&j}qVtYp@+<r!kr9G@AChuT}Ey8)lm>`2PPw|;d-QOmm&eQ#2@=^ImSI$Tt*wImrgo|a(c<EOTvT#M#;aS=94(O^7t*qMW7?EuQr}cw0bKq^ky{5^dl9QP>)tunQiesWaJ<kQYdhO6|n(MqiWD-xGzF92SR=?4L4~$tuhWh=O?huDQ_S5&@(5!g`0#5lMqvd#}FEo?dNdF&|BIkDLc6IHjTO5cTFkTY+*d<zBEvKa1L3k~!o~3t#S&0<E<m2fE1H4`BV&f8r`hl8vT%)1!4#Z%rk$M4Yw**$iS;7y#!|LZTR=6%0058V`{mScxIgbPLyspV1aFu<#iOZ#e9`jh&!U{@Ci+{QoO4{l7J)@fKM$VZCGoC>b#G@H*d-&uJcOY}a4gL_v6xwD`<^DB?miRr4GTr0{8*&Rzz`%9#wRdAw85lK;)}#|1Z8kn@OVQUr@-ad?aX1a3y-)4B?W8GkymaC-9=kQIU4?jlXTvCBtBI9{3hfn`qiw?wEd1jBe2U_~a|2|!vkIgup?4;B`gh5A9v9oroAL8|V&b147ig->Cmrt}kq(ke-gB~Yqi$LOdgfHRlaCPh7bnj8a()L3u~gg<bM?bhN$)PsYd5zrW})?o$8Y;+aqilx?f(mtU;h|E{i0gVze)Y;D0)fW4rlmRi2f*`V;0uqJEW%s@rW^Kz3ZJQ)3TABujn<LUtVhN$LxKu<{D`iN{_4$H6yGy>wHFE7mSaGx9C&I+8+lJ7t)U13g2<b$wC#5ieHlQ8u~Y~27G_4EVBFZt7Hh@ADNL9+2Ks(rUwfYgB#VDQ<?{j+c>hkXJhNP1)BZ_n(mZ{tVq9OG2`Mqo}^pit(gg#u2zhzV{A<bMAK&g@vC1A5co{P)%X(Jw{Mp83}&|gT@@Q+QBb5-=>5e+dYqG1NJpL?q=|%5;e7AOczk-8G5!!uPWw}SPf;>}hM&on!2Suk^YzvBEB_BWJcB;', 'int8', (1, 2347, 3, 3))),
                              ('x_zero_point', array([0], 'int8', ())),
                              ('w_zero_point', array([0], 'int8', ()))],
                   'attrs': {},
                   'output': ('y', np.dtype('int32'), [None, None, None, None]),
                   'constants': ('w', 'x_zero_point', 'w_zero_point')},
         'threads': 1})
    y = with_bias(y, **{'bias': array([0], 'int32', (1, 1, 1))})
    y = transposed(y, **{'order': (0, 2, 3, 1)})
    return np.asarray(y)


def main():
    expected = array([16788871.0], 'float64', (1, 1, 1, 1))
    allowed = array([0.0], 'float64', ())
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
